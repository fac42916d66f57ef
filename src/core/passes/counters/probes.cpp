#include "core/passes/counters/probes.hpp"

namespace itemsets::passes {

ProbeCounter::ProbeCounter(Order order)
    : order_(std::move(order)),
      lines_(order_.items),
      itemsets_(lines_.rank_count()),
      sums_(order_.probes.size()),
      histograms_(order_.probes.size()) {
  for (const Probe& probe : order_.probes) {
    require_fitting(probe.cap >= 0);
    itemsets_.add(probe.itemset);
  }
}

void ProbeCounter::add(const Batch& batch) {
  lines_.for_each_basket(batch, [&](const RankedBasket& basket) {
    itemsets_.for_each_match(basket, [&](uint32_t number, const Match& match) {
      const Probe& probe = order_.probes[number];
      ProbeSums& sums = sums_[number];
      count_by_class(sums.class_supports, basket.full_size);
      sums.utility += match.utility;
      if (probe.middle && (match.utility != 0 || !order_.takes_magnitudes))
        histograms_[number].add(order_.takes_magnitudes ? std::abs(match.utility) : match.utility,
                                *probe.middle, order_.most_bins);
      if (!match.is_fresh) return;
      ++sums.fresh_support;
      (match.utility > 0 ? sums.gains : sums.losses) += std::clamp(match.utility, -probe.cap, probe.cap);
    });
  });
}

MiddleRange ProbeCounter::middle_of(size_t probe) const {
  return histograms_[probe].narrowed(order_.probes[probe].middle.value_or(MiddleRange()));
}

void ProbeCounter::save(Writer& out) {
  for (const BundleSums& sums : lines_.bundle_sums()) put(out, sums);
  for (auto&& [sums, histogram] : std::views::zip(sums_, histograms_)) {
    put(out, sums);
    std::exchange(histogram, {}).save(out);
  }
}

void ProbeCounter::merge(Reader& saved) {
  for (BundleSums& sums : lines_.bundle_sums()) {
    const auto other = taken<BundleSums>(saved);
    sums.own_utility += other.own_utility;
    sums.shares.add(other.shares);
  }
  for (auto&& [sums, histogram] : std::views::zip(sums_, histograms_)) {
    checkpoint();
    const auto other = taken<ProbeSums>(saved);
    add_by_class(sums.class_supports, other.class_supports);
    sums.utility += other.utility;
    sums.fresh_support += other.fresh_support;
    sums.gains += other.gains;
    sums.losses += other.losses;
    histogram.merge(saved, order_.most_bins);
  }
}

}  // namespace itemsets::passes
