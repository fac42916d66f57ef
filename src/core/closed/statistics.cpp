#include "core/closed/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace itemsets::closed {
namespace {

struct Bin {
  long double support;
  long double count;
};

Threshold threshold_at(long double support, const Vector<Bin>& bins) {
  Threshold threshold{static_cast<double>(support)};
  long double events = 0;
  for (const Bin& bin : bins) events += bin.support >= threshold.support ? bin.count : 0;
  threshold.events = static_cast<double>(std::round(events));
  return threshold;
}

template <class Number>
Statistics summarize(const Vector<Number>& counts, Count basket_count) {
  Statistics statistics;
  statistics.basket_count = basket_count;
  Vector<Bin> bins;
  long double count = 0;
  long double sum = 0;
  for (size_t support = 0; support < counts.size(); ++support) {
    if (counts[support] == 0) continue;
    const Bin& bin =
        bins.emplace_back(Bin{static_cast<long double>(support), static_cast<long double>(counts[support])});
    count += bin.count;
    sum += bin.count * bin.support;
  }
  if (bins.empty()) return statistics;

  // Whole numbers until the last step, so that a threshold that equals a support is not rounded past it.
  const long double origin = std::floor(sum / count);
  const long double offsets = sum - origin * count;
  long double squares = 0;
  for (const Bin& bin : bins) squares += bin.count * (bin.support - origin) * (bin.support - origin);
  const long double deviations = std::sqrt(std::max(0.0L, count * squares - offsets * offsets));

  statistics.closed_itemsets = static_cast<double>(std::round(count));
  statistics.stddev = static_cast<double>(deviations / count);
  statistics.low = threshold_at((sum - deviations) / count, bins);
  statistics.mean = threshold_at(sum / count, bins);
  statistics.high = threshold_at((sum + deviations) / count, bins);
  statistics.max_support = static_cast<Count>(bins.back().support);
  return statistics;
}

}  // namespace

Statistics statistics_of(const Histogram& histogram, Count basket_count) {
  return summarize(histogram, basket_count);
}

Statistics statistics_of(const Estimate& estimate, Count basket_count) {
  Statistics statistics = summarize(estimate.counts, basket_count);
  statistics.exact = false;
  statistics.mean_error = estimate.mean_error;
  return statistics;
}

}  // namespace itemsets::closed
