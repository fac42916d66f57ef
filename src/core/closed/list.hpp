// The closed itemsets themselves.
#pragma once

#include <cmath>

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

// By support descending, then utility descending, then fewer items, then the items in order.
bool comes_before(const Itemset& left, const Itemset& right);

// The first k. Utilities are 0 unless the table is priced. An answer that would need more than `memory` bytes
// is refused.
Vector<Itemset> list_closed(const Table& baskets, const Listing& listing, size_t memory = SIZE_MAX);

// The same with utilities, in the memory that the call has left.
Answer closed_answer(const Batch& batch, const Listing& listing);

inline uint64_t least_support_at(double threshold) {
  return static_cast<uint64_t>(std::max(std::ceil(threshold), 1.0));
}

}  // namespace itemsets::closed
