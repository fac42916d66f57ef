// The search for closed itemsets of many items: maximal bicliques with a least number of baskets and of
// columns.
#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "core/closed/table.hpp"
#include "core/topk/itemset.hpp"

namespace itemsets::closed {

struct BicliqueRequest {
  // How many items to add to the table's own itemset.
  size_t least_items;
  size_t most_items;
  const std::atomic<Count>& min_support;  // may rise meanwhile
  // Takes the added items, with the utility and support of the whole itemset. Threads call it at once.
  std::function<void(Itemset)> offer;
};

// Returns how many nodes it visited, or nothing if the table is too large or too sparse to be searched as
// bits.
std::optional<uint64_t> search_bicliques(const Table& table, const BicliqueRequest& request);

}  // namespace itemsets::closed
