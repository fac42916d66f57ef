// The census's items in the order of a search.
#pragma once

#include "core/passes/counters/census.hpp"
#include "core/passes/counters/ranked_lines.hpp"

namespace itemsets::passes {

// For an order: the items whose rank is marked. Fewer make a quicker pass.
ItemList list_items(const Census& census, std::span<const ItemId> items_by_rank,
                    std::span<const uint8_t> marks);
ItemList list_all_items(const Census& census, std::span<const ItemId> items_by_rank);

}  // namespace itemsets::passes
