// The nodes that a search in passes has yet to visit. A pass takes as many as fit, the deepest first, so that
// what waits stays small too.
#pragma once

#include <memory>

#include "core/passes/counters/tasks.hpp"
#include "core/passes/ranked_items.hpp"

namespace itemsets::passes {

// A prefix and the items that may still extend it.
struct Fork {
  Vector<Rank> prefix;   // descending
  Vector<Rank> columns;  // ascending
};

// A fork's prefix with one of its columns, which the earlier ones may extend; or else the fork itself.
struct Branch {
  static constexpr uint32_t whole = UINT32_MAX;

  std::shared_ptr<const Fork> fork;
  uint32_t column;
  Count support;
  Utility reach;   // none of its itemsets gains more
  uint64_t lines;  // at most, of the prefix and columns in its baskets
  bool is_to_gather = false;

  size_t prefix_size() const { return fork->prefix.size() + (column == whole ? 0 : 1); }
  bool is_root() const { return fork->prefix.empty(); }
  Vector<Rank> prefix() const;
  std::span<const Rank> columns() const {
    return std::span(fork->columns).first(std::min<size_t>(column, fork->columns.size()));
  }
};

std::shared_ptr<const Fork> shared_fork(Fork fork);

class Frontier {
 public:
  // It starts with every itemset that has the filter's required items, or with those of one item.
  Frontier(const Census& census, const SearchOrder& order, const ItemFilter& filter, Utility threshold);

  bool is_empty() const { return waiting_.empty(); }
  void push(Branch branch) { waiting_.push_back(std::move(branch)); }
  Branch pop();
  // Puts those of the highest reach next, among all but the first `settled`.
  void sort_from(size_t settled);
  size_t size() const { return waiting_.size(); }

  // A root has buckets in place of its columns, unless they would be as many.
  Task task_for(const Branch& branch, Utility threshold, std::span<const Rank> likely_columns = {}) const;
  // If a bucket of the task reaches the threshold, its sums are of no use, and the root waits again with
  // that bucket's items among its columns.
  bool retries_root(const Branch& root, TaskCounter& counter, size_t task, Utility threshold);

  // The ranks that these tasks need, as marks.
  Vector<uint8_t> ranks_for(std::span<const Task> tasks) const;

  // What a column may come to take while it waits as a branch, over several levels.
  static constexpr size_t bytes_per_column = 2 * sizeof(Branch);

 private:
  const ItemTotals& totals_of(Rank rank) const { return census_.items[order_.item_of(rank)]; }

  const Census& census_;
  const SearchOrder& order_;
  Vector<Rank> promising_;  // ascending
  Vector<Branch> waiting_;
};

}  // namespace itemsets::passes
