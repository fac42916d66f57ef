// The first pass: the totals of every item, the sizes of the baskets, and a sample of them.
#pragma once

#include "core/passes/counters/key_ranges.hpp"
#include "core/passes/counters/sample.hpp"
#include "core/topk/request.hpp"

namespace itemsets::passes {

struct ItemTotals {
  Count support = 0;
  Utility utility = 0;
  Utility reach = 0;          // no itemset that has the item gains more
  uint64_t basket_lines = 0;  // of the baskets that hold it

  auto fields(this auto& self) { return std::tie(self.support, self.utility, self.reach, self.basket_lines); }
};

struct SizeCount {
  uint32_t size = 0;
  Count baskets = 0;

  auto fields(this auto& self) { return std::tie(self.size, self.baskets); }
};

// Of the admitted lines. An ItemId is a place in `names`.
struct Census {
  Names names;  // ascending
  Vector<ItemTotals> items;
  Vector<Vector<Count>> class_supports;  // by size class, then by item, if they were asked for
  Vector<SizeCount> sizes;
  int decimals = 0;
  Batch sample;

  Vector<Count> supports() const;
  Count basket_count() const;
  uint64_t line_count() const;
  Utility total_utility() const;
};

class CensusCounter final : public Counter {
 public:
  static constexpr uint8_t kind = 0;

  struct Order {
    uint32_t max_size = no_size_limit;  // of the itemsets that a reach bounds
    bool counts_by_class = false;
    Sample::Order sample{};

    auto fields(this auto& self) { return std::tie(self.max_size, self.counts_by_class, self.sample); }
  };

  explicit CensusCounter(Order order);

  void add_stored(const Segment& segment, const Reading& reading) override;
  void add(const Batch& batch) override;
  void save_order(Writer& out) const override { put(out, order_); }
  void save(Writer& out) override;
  void merge(Reader& saved) override;

  KeyRanges& key_ranges() { return key_ranges_; }
  // In no coarser a unit than that.
  Census take_census(int least_decimals);

 private:
  // Adds all but the sample. Returns the numbers of its items.
  Vector<uint32_t> add_totals(const Census& part);
  void count_in(int decimals);
  // The same. Returns the places that the numbers have become.
  Vector<uint32_t> move_totals(Census& census);

  Order order_;
  KeyRanges key_ranges_;
  Dictionary dictionary_{NameKind::integer};
  Vector<ItemTotals> items_;  // by number
  Vector<Vector<Count>> class_supports_;
  HashMap<uint32_t, Count, WordHash> sizes_;
  int decimals_ = 0;
  Sample sample_;
};

}  // namespace itemsets::passes
