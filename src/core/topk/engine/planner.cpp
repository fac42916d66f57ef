#include "core/topk/engine/planner.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {

void LargestSum::reset(uint32_t count, size_t at_most_added) {
  count_ = count;
  limited_ = count <= at_most_added;
  sum_ = 0;
  best_outside_ = 0;
  heap_.clear();
}

void LargestSum::add(Utility number) {
  if (number <= best_outside_) return;
  sum_ += number;
  if (!limited_) return;
  heap_.push_back(number);
  std::ranges::push_heap(heap_, std::greater());
  if (heap_.size() <= count_) return;
  std::ranges::pop_heap(heap_, std::greater());
  best_outside_ = heap_.back();
  sum_ -= best_outside_;
  heap_.pop_back();
}

void Planner::start(const Task& task, std::span<const Rank> first_prefix, Rank first_unchecked) {
  task_ = &task;
  meter_.draw_on(task.allowance);
  prefix.assign(first_prefix.begin(), first_prefix.end());
  first_unchecked_ = std::min(first_unchecked, signature_ranks);
  highest_bound_ = 0;
  closure_.forget();
}

void Planner::offer(Count support, Utility prefix_utility, std::span<const Option> options) {
  const Room spare = room();
  if (spare.least > options.size()) return;
  effects_.reset(spare.most, options.size());
  for (const Option& option : options) effects_.add(option.utility);
  const Utility best = prefix_utility + effects_.sum();
  note(best);
  if (!promising(best, 0) || !is_frequent(support, best)) return;
  task_->board.offer({prefix, prefix_utility, support, Vector<Option>(options.begin(), options.end()),
                      spare.least, std::min<uint32_t>(spare.most, options.size())});
}

// An item in every row that is not in the prefix by now can never join it.
bool Planner::leads_to_closed_itemsets(const NodeTally& node) {
  if (prefix.size() > task_->max_size || (node.common & ~signature_of(prefix)) != 0) return false;
  if (prefix.empty()) return true;
  // The check searches each basket of the rarest item.
  constexpr size_t steps_per_basket = 16;
  spend(node.support, 0, steps_per_basket * task_->window.sums()[std::ranges::max(prefix)].support);
  return closure_.is_closed(task_->window, prefix, node.support, first_unchecked_);
}

bool Planner::plan(const NodeTally& node, std::span<const ColumnTally> columns, std::span<const Rank> ranks,
                   Layout& layout, Vector<Utility>& bounds) {
  // Apart from its lines, a node costs about as much as so many of them.
  constexpr size_t steps_per_node = 300;
  spend(node.support, columns.size(), steps_per_node + node.support * columns.size());
  live_.clear();
  effects_.reset(room().most, columns.size());
  for (uint32_t column = 0; column < columns.size(); ++column) {
    const ColumnTally& tally = columns[column];
    if (!promising(tally.bound, 1) || !is_frequent(tally.support, tally.bound)) continue;
    live_.push_back(column);
    effects_.add(tally.effect);
  }
  if (live_.size() < room().least) return false;
  const Utility bound = node.gains + effects_.sum();
  if (!promising(bound, 0) || !is_frequent(node.support, bound)) return false;

  layout.folded.clear();
  layout.columns.clear();
  branches_.clear();
  options_.clear();
  Utility utility = node.utility;
  for (const uint32_t column : live_) {
    const ColumnTally& tally = columns[column];
    if (!promising(bound - std::max(tally.effect, effects_.least_inside()) + tally.effect, 1)) continue;
    if (tally.support < node.support) {
      branches_.push_back(column);
    } else if (wants_closed() || !promising(bound - tally.effect + effects_.best_outside(), 0)) {
      layout.folded.push_back(column);
      utility += tally.utility;
    } else {
      layout.columns.push_back(column);
      options_.push_back({ranks[column], tally.utility});
    }
  }
  for (const uint32_t column : layout.folded) prefix.push_back(ranks[column]);
  if (prefix.size() > task_->max_size) return false;
  if (branches_.empty() && options_.empty() && !promising(utility, 0)) return false;
  if (wants_closed() && !leads_to_closed_itemsets(node)) return false;
  offer(node.support, utility, options_);
  if (branches_.empty() || room().most == 0) return false;

  // The least promising items go last, where they see all the others but have the fewest rows.
  std::ranges::sort(branches_, [&](uint32_t left, uint32_t right) {
    checkpoint();
    const ColumnTally& one = columns[left];
    const ColumnTally& other = columns[right];
    return one.bound != other.bound ? one.bound > other.bound : one.utility > other.utility;
  });
  layout.first_child = layout.columns.size();
  layout.columns.insert(layout.columns.end(), branches_.begin(), branches_.end());

  Utility base = node.gains;
  for (const uint32_t column : layout.folded) base += columns[column].effect;
  effects_.reset(room().most - 1, layout.columns.size());
  bounds.clear();
  bool any = false;
  for (const uint32_t column : layout.columns) {
    const ColumnTally& tally = columns[column];
    bounds.push_back(std::min(tally.bound, base + tally.effect + effects_.sum()));
    any = any || (bounds.size() > layout.first_child && promising(bounds.back(), 1));
    effects_.add(tally.effect);
  }
  return any;
}

}  // namespace itemsets
