#include "core/passes/probing.hpp"

namespace itemsets::passes {
namespace {

// Prices times quantities seldom give more distinct amounts, so one pass mostly settles a median.
constexpr size_t most_useful_bins = 4096;

}  // namespace

ItemList Prober::list_with_bundles(Vector<uint8_t> marks) const {
  for (const Rank rank : bundles | std::views::join) marks[rank] = 1;
  ItemList list = list_items(census_, items_by_rank_, marks);
  list.bundles = bundles;
  return list;
}

std::unique_ptr<ProbeCounter> Prober::run(std::span<const Probe> probes, uint32_t most_bins) {
  Vector<uint8_t> marks(items_by_rank_.size(), 0);
  for (const Probe& probe : probes)
    for (const Rank rank : probe.itemset) marks[rank] = 1;
  return passes_.run<ProbeCounter>(
      {list_with_bundles(std::move(marks)), takes_magnitudes_, most_bins, {std::from_range, probes}},
      Phase::pricing);
}

Vector<ProbeSums> Prober::probe(std::span<Probe> probes) {
  const size_t bytes = passes_.table_bytes() / 2;
  Vector<ProbeSums> sums;
  for (const auto some : probes | std::views::chunk(bytes / ProbeCounter::bytes_per_probe + 1)) {
    const size_t histograms =
        std::ranges::count_if(some, [](const Probe& probe) { return probe.middle.has_value(); });
    const auto counter = run(some, std::clamp<size_t>(bytes / Histogram::bytes_per_bin / (histograms + 1),
                                                      Histogram::least_bins, most_useful_bins));
    for (auto&& [number, probe] : std::views::enumerate(some)) {
      checkpoint();
      sums.push_back(std::move(counter->sums_of(number)));
      if (probe.middle) probe.middle = counter->middle_of(number);
    }
  }
  return sums;
}

void Prober::find_middles(std::span<Probe> probes) {
  const auto is_open = [](const Probe& probe) { return probe.middle && !probe.middle->is_exact; };
  while (std::ranges::any_of(probes, is_open)) {
    auto open = probes | std::views::filter(is_open) | std::ranges::to<Vector<Probe>>();
    probe(open);
    auto narrowed = open.begin();
    for (Probe& own : probes)
      if (is_open(own)) own.middle = (narrowed++)->middle;
  }
}

Vector<BundleSums> Prober::bundle_sums() {
  return bundles.empty() ? Vector<BundleSums>() : run({}, Histogram::least_bins)->bundle_sums();
}

}  // namespace itemsets::passes
