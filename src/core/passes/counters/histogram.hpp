// Exact medians in little memory: a histogram coarsens as it fills, and the next pass looks only into the
// bins that hold the middle values.
#pragma once

#include "core/passes/counter.hpp"

namespace itemsets::passes {

// Where the two middle values lie, which are one if the count is odd.
struct MiddleRange {
  Utility low = -turnover_limit;
  Utility high = turnover_limit;
  bool is_exact = false;  // they are `low` and `high` themselves

  auto fields(this auto& self) { return std::tie(self.low, self.high); }
};

class Histogram {
 public:
  // With fewer, a pass might not narrow the range.
  static constexpr uint32_t least_bins = 8;
  static constexpr size_t bytes_per_bin = 64;

  void add(Utility value, MiddleRange range, uint32_t most_bins);
  void save(Writer& out) const;
  void merge(Reader& saved, uint32_t most_bins);

  // Zero if there was no value.
  MiddleRange narrowed(MiddleRange range) const;

 private:
  struct Bin {
    Utility number = 0;
    Count count = 0;

    auto fields(this auto& self) { return std::tie(self.number, self.count); }
  };

  Vector<Bin> sorted_bins() const;
  void widen_bins(int width_bits);

  Count count_ = 0;
  Count below_ = 0;  // the range
  int width_bits_ = 0;
  HashMap<Utility, Count, WordHash> bins_;
};

}  // namespace itemsets::passes
