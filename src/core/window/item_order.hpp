// The order of a window's items. Any order is correct; a good one makes the search fast.
#pragma once

#include "core/window/window_batch.hpp"

namespace itemsets {

// The places of the weights, from the highest down. A long list is sorted only to within a percent,
// except where thousands lie so close.
Vector<uint32_t> heaviest_first(std::span<const Utility> weights);

// For each item, in proportion, the total positive utility of the baskets that hold it: its TWU. A large
// window is sampled. Items go by the batches' new_ranks, where they have those.
Vector<Utility> estimate_twu(BatchSpan batches, size_t item_count);

// Whether the items that a signature covers make up most of the baskets. `order` lists the heaviest first.
bool is_dense(std::span<const Utility> twu, std::span<const uint32_t> order);

// Tells when the leading ranks no longer go to the items that sell most.
class DriftWatch {
 public:
  // Both take the items' supports, by rank.
  void reset(std::span<const Utility> supports);
  bool has_drifted(std::span<const Utility> supports, Count basket_count) const;

 private:
  Vector<double> first_shares_;
};

}  // namespace itemsets
