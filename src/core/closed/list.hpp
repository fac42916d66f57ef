// The closed itemsets themselves.
#pragma once

#include "core/closed/table.hpp"
#include "core/topk/itemset.hpp"
#include "core/topk/request.hpp"

namespace itemsets::closed {

// Minimums are inclusive.
struct Listing {
  uint64_t k = no_count_limit;
  uint64_t min_support = 1;
  uint32_t min_size = 1;
  uint32_t max_size = no_size_limit;
};

// The first k by support descending, then utility descending (0 unless the table is priced), then fewer
// items, then the items in order. An answer that would need more than `memory` bytes is refused.
Vector<Itemset> list_closed(const Table& baskets, const Listing& listing, size_t memory = SIZE_MAX);

}  // namespace itemsets::closed
