// The dynamic support thresholds of a set of baskets.
#pragma once

#include <tuple>

#include "core/closed/estimate.hpp"
#include "core/closed/histogram.hpp"

namespace itemsets::closed {

struct Threshold {
  double support = 0;
  double events = 0;  // closed itemsets that reach it

  auto fields(this auto& self) { return std::tie(self.support, self.events); }
  bool operator==(const Threshold&) const = default;
};

// Without any closed itemsets, the figures about their supports mean nothing.
struct Statistics {
  Count basket_count = 0;
  double closed_itemsets = 0;
  double stddev = 0;
  Threshold low;
  Threshold mean;
  Threshold high;
  Count max_support = 0;
  bool exact = true;
  double mean_error = 0;

  auto fields(this auto& self) {
    return std::tie(self.basket_count, self.closed_itemsets, self.stddev, self.low, self.mean, self.high,
                    self.max_support, self.exact, self.mean_error);
  }
  bool operator==(const Statistics&) const = default;
};

Statistics statistics_of(const Histogram& histogram, Count basket_count);
Statistics statistics_of(const Estimate& estimate, Count basket_count);

}  // namespace itemsets::closed
