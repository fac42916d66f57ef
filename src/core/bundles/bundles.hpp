// Itemsets that sell together beyond chance, earn the most, and differ from each other.
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "core/topk/request.hpp"

namespace itemsets {

// The defaults are those of SQL. One item is no bundle, whatever min_size allows.
struct BundlesRequest {
  uint64_t k = 10;
  uint32_t min_size = 2;
  uint32_t max_size = 4;
  uint64_t min_support = 5;
  ItemConstraints constraints{};
  uint32_t max_shared_items = no_size_limit;  // with any one bundle of a higher rank
};

struct Bundle {
  Vector<ItemId> items;  // places in Bundles::item_names, ascending
  Utility utility = 0;
  Count support = 0;
  Utility own_utility = 0;  // of the lines that no bundle of a higher rank has
  double expected_support = 0;
  double affinity = 0;
  double p_value = 0;
  double largest_basket_share = 0;

  bool operator==(const Bundle&) const = default;
};

struct Bundles {
  Vector<Bundle> rows;  // by rank
  Names item_names;     // ascending; at least those of the rows
  int decimals = 0;
};

Bundles find_bundles(Batch batch, const BundlesRequest& request);

}  // namespace itemsets
