// What the search does at one node, whichever way its rows are stored.
#pragma once

#include "core/topk/closure.hpp"
#include "core/topk/engine/tally.hpp"
#include "core/topk/task.hpp"

namespace itemsets {

// The sum of the largest `count` positive numbers added.
class LargestSum {
 public:
  void reset(uint32_t count, size_t at_most_added);
  void add(Utility number);

  Utility sum() const { return sum_; }
  // Zero while there is room.
  Utility least_inside() const {
    return limited_ && count_ > 0 && heap_.size() == count_ ? heap_.front() : 0;
  }
  Utility best_outside() const { return best_outside_; }

 private:
  uint32_t count_ = 0;
  bool limited_ = false;
  Utility sum_ = 0;
  Utility best_outside_ = 0;
  Vector<Utility> heap_;
};

// Follows one path of the search: keeps the prefix, offers each node's own itemsets, and chooses its
// children.
//
// An item that is in every row of a node never gets a child. It stays an option of that node and those below
// it, so that the subsets of a large order cost one node, not one each.
class Planner {
 public:
  // `first_unchecked` is the first rank that the rows' signatures say nothing about.
  void start(const Task& task, std::span<const Rank> prefix, Rank first_unchecked);
  void start_from(const Planner& other) { start(*other.task_, other.prefix, other.first_unchecked_); }

  Room room() const {
    const auto size = static_cast<uint32_t>(prefix.size());
    return {task_->min_size - std::min(task_->min_size, size), task_->max_size - size};
  }
  Utility threshold() const { return task_->board.threshold(); }
  uint64_t min_support() const { return task_->goal.min_support; }

  // Whether itemsets within that bound, with that many items past the prefix, are worth finding.
  bool promising(Utility bound, size_t more_items) {
    if (task_->board.may_place({bound, std::max<uint32_t>(prefix.size() + more_items, task_->min_size)}))
      return true;
    note(bound);
    return false;
  }
  void note(Utility bound) { highest_bound_ = std::max(highest_bound_, bound); }
  // Unless the goal is closed itemsets, none of those covered since start() has more utility than this.
  Utility highest_bound() const { return highest_bound_; }

  bool is_frequent(size_t support, Utility bound) {
    if (support < task_->goal.min_support) note(bound);
    return support >= task_->goal.min_support;
  }
  // Only the work that the search by basket does better counts against the allowance.
  void spend(size_t support, size_t more_items, size_t steps) {
    if (support <= most_support_by_basket && prefix.size() + more_items >= task_->least_size_charged)
      meter_.spend(steps);
  }
  bool wants_closed() const { return task_->goal.closed; }

  // Offers the node's own itemsets and returns whether it may have children. The items that it folds are
  // added to the prefix. `bounds` gets one bound for each column of the layout.
  bool plan(const NodeTally& node, std::span<const ColumnTally> columns, std::span<const Rank> ranks,
            Layout& layout, Vector<Utility>& bounds);

  // For a node whose columns are all in every row.
  void offer(Count support, Utility prefix_utility, std::span<const Option> options);

  Vector<Rank> prefix;

 private:
  bool leads_to_closed_itemsets(const NodeTally& node);

  const Task* task_ = nullptr;
  Rank first_unchecked_ = 0;
  Utility highest_bound_ = 0;
  Allowance::Meter meter_;
  ClosureCheck closure_;
  LargestSum effects_;
  Vector<uint32_t> live_;
  Vector<uint32_t> branches_;
  Vector<Option> options_;
};

}  // namespace itemsets
