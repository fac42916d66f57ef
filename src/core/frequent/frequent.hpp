// The itemsets of the highest support.
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "core/frequent/item_store.hpp"
#include "core/topk/request.hpp"

namespace itemsets {

// The defaults are those of SQL.
struct FrequentRequest {
  uint64_t k = 10;
  uint32_t min_size = 1;
  uint32_t max_size = no_size_limit;
  uint64_t min_support = 1;
  ItemConstraints constraints{};
};

struct FrequentSet {
  std::span<ItemId> items;  // the batch's, ascending
  Utility utility;
  Count support;
};

struct FrequentAnswer {
  Vector<FrequentSet> itemsets;
  Vector<ItemStore> stores;  // of their items
};

// By support, then fewer items, then the items in order. Excluded items are gone from the batch already.
FrequentAnswer find_frequent(const Batch& batch, const FrequentRequest& request);

}  // namespace itemsets
