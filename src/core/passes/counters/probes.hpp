// The figures of given itemsets.
#pragma once

#include "core/passes/counters/histogram.hpp"
#include "core/passes/counters/ranked_lines.hpp"

namespace itemsets::passes {

struct Probe {
  Vector<Rank> itemset;                 // descending
  std::optional<MiddleRange> middle{};  // if the median of its utility in a basket is sought
  Utility cap = 0;                      // on what one basket adds to the gains or losses

  auto fields(this auto& self) { return std::tie(self.itemset, self.middle, self.cap); }
};

struct ProbeSums {
  Vector<Count> class_supports;
  Utility utility = 0;
  Count fresh_support = 0;  // this and the rest are over the baskets where none of its lines is spent
  Utility gains = 0;
  Utility losses = 0;

  auto fields(this auto& self) {
    return std::tie(self.class_supports, self.utility, self.fresh_support, self.gains, self.losses);
  }
};

class ProbeCounter final : public Counter {
 public:
  static constexpr uint8_t kind = 4;

  struct Order {
    ItemList items;
    bool takes_magnitudes = false;  // medians are then of those that are not zero
    uint32_t most_bins = Histogram::least_bins;
    Vector<Probe> probes{};

    auto fields(this auto& self) {
      return std::tie(self.items, self.takes_magnitudes, self.most_bins, self.probes);
    }
  };

  // Besides its bins.
  static constexpr size_t bytes_per_probe = 512;

  explicit ProbeCounter(Order order);

  void add(const Batch& batch) override;
  void save_order(Writer& out) const override { put(out, order_); }
  void save(Writer& out) override;
  void merge(Reader& saved) override;

  ProbeSums& sums_of(size_t probe) { return sums_[probe]; }
  MiddleRange middle_of(size_t probe) const;
  const Vector<BundleSums>& bundle_sums() { return lines_.bundle_sums(); }

 private:
  Order order_;
  RankedLines lines_;
  ItemsetTrie itemsets_;
  Vector<ProbeSums> sums_;
  Vector<Histogram> histograms_;
};

}  // namespace itemsets::passes
