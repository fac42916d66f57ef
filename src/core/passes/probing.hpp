// Running probes, in as many passes as they need.
#pragma once

#include "core/passes/counters/probes.hpp"
#include "core/passes/passes.hpp"
#include "core/passes/ranked_items.hpp"

namespace itemsets::passes {

class Prober {
 public:
  Prober(Passes& passes, const Census& census, std::span<const ItemId> items_by_rank, bool takes_magnitudes)
      : passes_(passes),
        census_(census),
        items_by_rank_(items_by_rank),
        takes_magnitudes_(takes_magnitudes) {}

  // Narrows the probes' middle ranges by one step.
  Vector<ProbeSums> probe(std::span<Probe> probes);
  // Goes on until they are exact.
  void find_middles(std::span<Probe> probes);
  Vector<BundleSums> bundle_sums();

  // With the bundles, and their items.
  ItemList list_with_bundles(Vector<uint8_t> marks) const;

  Vector<Vector<Rank>> bundles;  // that have spent their lines

 private:
  std::unique_ptr<ProbeCounter> run(std::span<const Probe> probes, uint32_t most_bins);

  Passes& passes_;
  const Census& census_;
  std::span<const ItemId> items_by_rank_;
  bool takes_magnitudes_;
};

}  // namespace itemsets::passes
