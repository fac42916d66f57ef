// A priority sample of baskets (Duffield, Lund and Thorup, 2007): each gets its weight over a random number,
// and those above a bar stay. The number comes from the key, so the bar alone decides the sample.
#pragma once

#include "core/passes/counter.hpp"

namespace itemsets::passes {

class Sample {
 public:
  struct Order {
    uint64_t most_lines = 0;
    // Weighs a basket by its turnover, so that every large order is in it. Otherwise all weigh the same.
    bool favours_turnover = false;

    auto fields(this auto& self) { return std::tie(self.most_lines, self.favours_turnover); }
  };

  explicit Sample(Order order) : order_(order) {}

  // `numbers` are what the batch's items are to be called, and the unit may only get finer.
  void add(const Batch& batch, std::span<const uint32_t> numbers, int decimals);
  void save(Writer& out, std::span<const uint32_t> new_numbers);
  void merge(Reader& saved, std::span<const uint32_t> numbers, int decimals);

  // Each utility is divided by its basket's chance of being drawn if the order favours turnover, so that an
  // itemset has about its whole utility. `names` are by number.
  Batch take_batch(const Names& names, int decimals);

 private:
  struct Baskets {
    uint64_t lines_seen = 0;
    double bar = 0;
    int decimals = 0;
    Vector<float> priorities;
    Vector<uint32_t> sizes;
    Vector<ItemId> items;
    Vector<Utility> utilities;

    auto fields(this auto& self) {
      return std::tie(self.lines_seen, self.bar, self.decimals, self.priorities, self.sizes, self.items,
                      self.utilities);
    }
  };

  size_t line_limit() const;
  double weight_of(std::span<const Utility> utilities, int decimals) const;
  void count_in(int decimals);
  void trim();

  Order order_;
  Baskets kept_;
};

}  // namespace itemsets::passes
