#pragma once

#include <set>

#include "core/constraints/search_order.hpp"
#include "core/topk/itemset.hpp"
#include "core/topk/request.hpp"

namespace itemsets::passes {

// The top-k of the itemsets that it is offered. Unlike a Leaderboard it may be offered one twice.
class BestItemsets {
 public:
  explicit BestItemsets(const Goal& goal) : goal_(goal) {}

  // No itemset of less utility is in the answer.
  Utility threshold() const { return is_full() ? kept_.rbegin()->utility : goal_.min_utility; }

  // Whether an itemset with no more utility, and no fewer items, may be in the answer.
  bool may_place(Utility utility, size_t size) const {
    if (utility != threshold()) return utility > threshold();
    return !is_full() || goal_.with_ties || size <= kept_.rbegin()->items.size();
  }

  void offer(Itemset itemset) {
    if (!may_place(itemset.utility, itemset.items.size())) return;
    const Utility last = kept_.empty() ? 0 : kept_.rbegin()->utility;
    const Utility utility = itemset.utility;
    if (!kept_.insert(std::move(itemset)).second) return;
    if (!goal_.with_ties) {
      if (kept_.size() > goal_.k) kept_.erase(std::prev(kept_.end()));
      return;
    }
    last_ties_ = utility == last ? last_ties_ + 1 : kept_.size() == 1 || utility < last ? 1 : last_ties_;
    if (kept_.size() - last_ties_ < goal_.k) return;
    kept_.erase(std::prev(kept_.end(), last_ties_), kept_.end());
    const auto ties = [&](const Itemset& other) { return other.utility == kept_.rbegin()->utility; };
    last_ties_ = std::distance(kept_.rbegin(), std::find_if_not(kept_.rbegin(), kept_.rend(), ties));
  }

  Vector<Itemset> in_order() const { return {kept_.begin(), kept_.end()}; }

 private:
  struct ResultOrder {
    bool operator()(const Itemset& one, const Itemset& other) const {
      return one.utility != other.utility ? one.utility > other.utility : wins_tie(one.items, other.items);
    }
  };

  bool is_full() const { return kept_.size() >= goal_.k; }

  Goal goal_;  // its k is at least 1
  std::set<Itemset, ResultOrder, CountingAllocator<Itemset>> kept_;
  size_t last_ties_ = 0;  // how many have the last one's utility, if ties are kept
};

}  // namespace itemsets::passes
