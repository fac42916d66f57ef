// Estimating closed itemsets by sequential Monte Carlo, where they are so many that single probes of the
// search tree would miss most of them.
#pragma once

#include "core/closed/table.hpp"

namespace itemsets::closed {

// Takes the columns one by one. A set of rows that is closed among the columns so far stays closed, and may
// beget another: its rows that have the new column. A weighted population stands for all such sets, and is
// thinned whenever it has grown, so that a bad draw at one column is not multiplied by those at the others.
class Sweep {
 public:
  struct Result {
    Vector<double> counts;  // by support, and unbiased
    uint64_t work = 0;      // in cells read
  };

  // The table is indexed, has its longest rows first and no excluded column, and outlives the sweep.
  Sweep(const Table& table, Count min_support);

  // Counts the closed itemsets that extend the table's own. Threads may run this at once.
  Result run(size_t population, uint64_t seed) const;

 private:
  class Run;

  const Table& table_;
  Count min_support_;
  // The columns of the rows that are long enough, as bits.
  size_t row_words_;
  size_t long_rows_ = 0;
  Vector<uint64_t> row_bits_;
};

[[noreturn]] void throw_count_out_of_range();

}  // namespace itemsets::closed
