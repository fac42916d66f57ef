#pragma once

#include "core/baskets/names.hpp"

namespace itemsets {

struct SortedName {
  uint64_t word;   // what it was last sorted by
  uint32_t place;  // in the list
  bool repeats;    // whether it equals the one before
};

// The places of a list's names, in result order.
Vector<SortedName> sort_names(const Names& names);

}  // namespace itemsets
