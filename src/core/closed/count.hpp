// Counting closed itemsets exactly, without storing them.
#pragma once

#include <optional>

#include "core/closed/few_columns.hpp"
#include "core/closed/projector.hpp"

namespace itemsets::closed {

// One thread's search. It takes whichever form suits each itemset's table.
struct Counter {
  Counter(Count min_support, Count max_support, Allowance& allowance)
      : min_support(min_support), tally(max_support, allowance) {}

  // Counts the closed itemsets that extend the one whose table the projector built at `depth`.
  void count_extensions(Table& table, size_t depth);
  // Counts the one that the candidate leads to, and its extensions.
  void count_branch(const Table& table, uint32_t candidate, size_t depth);

  uint64_t work() const { return projector.work() + few_rows.cells_read; }

  Count min_support;
  Tally tally;
  Projector projector;
  FewRows few_rows;
  FewColumns few_columns;
};

// The non-empty closed itemsets of at least min_support that hold no excluded item, or nothing if there are
// more than `limit`.
std::optional<Histogram> count_closed(const Table& baskets, Count min_support, uint64_t limit);

}  // namespace itemsets::closed
