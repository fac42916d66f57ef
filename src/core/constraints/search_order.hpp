// An order of the items in which containing and containing_any cut a depth-first search short.
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "core/window/occurrence.hpp"

namespace itemsets {

inline constexpr Rank no_rank = UINT32_MAX;

// An itemset is built from its highest rank down. Required items have the highest ranks and those of
// containing_any the next, so the constraints say no more than how low each of the first few ranks may be.
// Otherwise better sellers have lower ranks.
class SearchOrder {
 public:
  // Only items with `min_support` get a rank.
  SearchOrder(std::span<const Count> supports, uint64_t min_support, const ItemFilter& filter);

  // No item has a rank if the constraints cannot be met.
  Rank size() const { return items_.size(); }
  Rank rank_of(ItemId item) const { return ranks_[item]; }
  ItemId item_of(Rank rank) const { return items_[rank]; }
  const Vector<ItemId>& items_by_rank() const { return items_; }
  // Ascending.
  Vector<ItemId> items_of(std::span<const Rank> ranks) const;
  // Of the itemsets that add `count` of the candidates to the prefix, the one that wins their ties.
  Vector<ItemId> first_extension(std::span<const Rank> prefix, Vector<Rank> candidates, size_t count) const;

  // For the item that follows `place` others.
  Rank least_rank_at(size_t place) const { return place < least_ranks_.size() ? least_ranks_[place] : 0; }
  // An itemset that kept to least_rank_at meets the constraints once it has so many items.
  size_t least_size() const { return least_ranks_.size(); }

 private:
  Vector<ItemId> items_;
  Vector<Rank> ranks_;
  Vector<Rank> least_ranks_;
};

// How ties are broken: by fewer items, then by the items in order. Both ascend.
inline bool wins_tie(std::span<const ItemId> items, std::span<const ItemId> others) {
  if (items.size() != others.size()) return items.size() < others.size();
  return std::ranges::lexicographical_compare(items, others);
}

}  // namespace itemsets
