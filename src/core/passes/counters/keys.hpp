// Finding the baskets that lie in several batches, and fetching them.
#pragma once

#include "core/passes/counters/key_ranges.hpp"

namespace itemsets::passes {

// Finds the hashes of the keys that repeat, among those of one slice.
class KeyCounter final : public Counter {
 public:
  static constexpr uint8_t kind = 1;

  struct Order {
    uint32_t slice = 0;
    uint32_t slice_count = 1;
    uint64_t expected_count = 0;
    uint64_t most_repeated = 0;  // that it is to find
    // If not, each process looks only among its own keys, which is enough while their ranges lie apart.
    bool sends_hashes = false;

    auto fields(this auto& self) {
      return std::tie(self.slice, self.slice_count, self.expected_count, self.most_repeated,
                      self.sends_hashes);
    }
  };

  explicit KeyCounter(Order order);

  void add_stored(const Segment& segment, const Reading& reading) override;
  void add(const Batch& /*batch*/) override {}
  void save_order(Writer& out) const override { put(out, order_); }
  void save(Writer& out) override;
  void merge(Reader& saved) override;

  bool has_compared_all() const { return order_.sends_hashes || !ranges_.may_meet_across_parts(); }
  // In no order, and perhaps more than once.
  Vector<uint64_t> take_repeated();

 private:
  void add_hash(uint64_t hash);

  Order order_;
  KeyRanges ranges_;
  Vector<Vector<uint64_t>> bins_;
  Vector<uint64_t> repeated_;
};

// Gathers the baskets of Reading::split_keys.
class SplitCounter final : public Counter {
 public:
  static constexpr uint8_t kind = 2;

  struct Order {
    uint64_t most_lines = 0;

    auto fields(this auto& self) { return std::tie(self.most_lines); }
  };

  explicit SplitCounter(Order order) : order_(order) {}

  void add_stored(const Segment& segment, const Reading& reading) override;
  void add(const Batch& /*batch*/) override {}
  void save_order(Writer& out) const override { put(out, order_); }
  void save(Writer& out) override { put(out, value_); }
  void merge(Reader& saved) override;

  Batch baskets() const { return decode(Value(value_)); }

 private:
  void keep(const Segment& segment);

  Order order_;
  Bytes value_{format_version};
  uint64_t line_count_ = 0;
};

}  // namespace itemsets::passes
