#pragma once

#include <span>

#include "core/baskets/batch.hpp"

namespace itemsets {

// Sorts the lines of each basket by item. Returns whether any basket repeats an item.
bool sort_lines(std::span<const uint32_t> starts, ItemId* items, Utility* utilities);

}  // namespace itemsets
