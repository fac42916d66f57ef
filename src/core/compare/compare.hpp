// The itemsets whose utility rose or fell the most from one period to another.
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "core/topk/request.hpp"

namespace itemsets {

// The defaults are those of SQL.
struct CompareRequest {
  uint64_t k = 10;  // in each direction
  uint32_t min_size = 1;
  uint32_t max_size = 4;
  uint64_t min_support = 5;
  ItemConstraints constraints{};
  bool per_basket = false;
};

// Its change is utility_after / divisor_after - utility_before / divisor_before.
struct Mover {
  Vector<ItemId> items;  // places in Comparison::item_names, ascending
  Utility utility_before = 0;
  Utility utility_after = 0;
  Count support_before = 0;
  Count support_after = 0;
  double p_value = 1;  // of the change in its share of the baskets

  bool operator==(const Mover&) const = default;
};

struct Comparison {
  Vector<Mover> rises;  // by rank
  Vector<Mover> falls;
  Names item_names;  // ascending; at least those of the movers
  int decimals = 0;
  // With per_basket, the number of the period's baskets if it has any. Otherwise 1.
  Count divisor_before = 1;
  Count divisor_after = 1;
};

// Batch() is an empty period.
Comparison compare(Batch before, Batch after, const CompareRequest& request);

}  // namespace itemsets
