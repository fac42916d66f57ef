// What the sample says of a top-k search. It saves passes, and never changes an answer.
#pragma once

#include "core/frequent/ranked_baskets.hpp"
#include "core/passes/frontier.hpp"
#include "core/topk/itemset.hpp"

namespace itemsets::passes {

std::optional<Answer> mined_if_it_fits(const Batch& batch, Scope scope, const Goal& goal);

class Forecast {
 public:
  Forecast(const Census& census, const SearchOrder& order, const Scope& scope, const Goal& goal);

  // A little below the likely utility of the k-th itemset, or 0.
  Utility threshold();
  // Those of a root's columns that may well matter.
  Vector<Rank> likely_columns(const Branch& root, Utility threshold);
  // Appends the tasks that these will likely lead to, as far as `bytes` go.
  void add_likely_tasks(TaskCounter::Order& order, size_t bytes) const;
  // Appends a task without columns for each of the sample's best itemsets, the first time. Their true
  // utilities raise the threshold long before the search gets to them.
  void add_likely_winners(Vector<Task>& tasks);

 private:
  const Census& census_;
  const SearchOrder& order_;
  const Scope& scope_;
  const Goal& goal_;
  Vector<Vector<Rank>> winners_;
  std::optional<RankedBaskets> baskets_;
  Vector<Utility> reaches_;  // by rank; all zero between roots
};

}  // namespace itemsets::passes
