// The pairs of items that sell together beyond chance. A bundle has no other.
#pragma once

#include "core/bundles/evidence.hpp"

namespace itemsets {

// The real pairs of one item with those of lower ranks.
struct RealPairs {
  Vector<Rank> partners;  // ascending
  // Bounds on any itemset of the item and its partners, whichever of its baskets are counted.
  Count most_support = 0;
  Utility most_utility = 0;
};

// By rank.
Vector<RealPairs> find_real_pairs(const ClassedBaskets& baskets, const SplitTest& test, uint32_t max_size);

}  // namespace itemsets
