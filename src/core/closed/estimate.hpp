// Counting closed itemsets that are too many to visit.
#pragma once

#include "core/closed/table.hpp"

namespace itemsets::closed {

struct Estimate {
  // By support. Each is unbiased, and those of the highest supports are exact.
  Vector<double> counts;
  // The standard error of the mean support.
  double mean_error = 0;
};

// The result depends on the baskets' items alone: not on the order of the rows, nor on the threads.
Estimate estimate_closed(const Table& baskets, Count min_support);

}  // namespace itemsets::closed
