// One pass over stored batches, or one process's part of it.
#pragma once

#include <memory>

#include "core/passes/counter.hpp"

namespace itemsets::passes {

// Counts have 32 bits, and the weights of so many baskets fit 63.
inline constexpr uint64_t most_baskets = max_lines;

// A batch that is being counted: its lines, and their share of its keys and names.
inline constexpr size_t decoded_bytes_per_line = 20;

// What was read, as the headers tell it.
struct Extent {
  uint64_t rows = 0;
  uint64_t lines = 0;
  uint64_t most_lines = 0;  // of one segment
  uint64_t baskets = 0;
  uint64_t bytes = 0;
  uint64_t fingerprint = 0;  // the same in any order
  uint64_t parts = 0;        // whose sums were merged
  uint8_t key_kind = 0;      // these two are NameKinds, once there are lines
  uint8_t item_kind = 0;
  int decimals = 0;
  Utility turnover = 0;

  auto fields(this auto& self) {
    return std::tie(self.rows, self.lines, self.most_lines, self.baskets, self.bytes, self.fingerprint,
                    self.parts, self.key_kind, self.item_kind, self.decimals, self.turnover);
  }

  static Extent of(const Segment& segment);
  // Refuses what a merged value would, but for its size.
  void add(const Extent& other);
};

class Pass {
 public:
  // `kind` is the counter's own constant.
  Pass(uint8_t kind, Reading reading, Counter& counter);
  // With a counter of its own.
  explicit Pass(ByteSpan order);

  Bytes order() const;

  // One stored value.
  void add(ByteSpan row);
  // The pass is of no further use.
  Bytes save();
  // What another pass with the same order has saved.
  void merge(ByteSpan saved);

  const Extent& extent() const { return extent_; }

 private:
  uint8_t kind_;
  Reading reading_;
  std::unique_ptr<Counter> own_counter_;
  Counter* counter_;
  Extent extent_;
};

[[noreturn]] void throw_row_too_large(uint64_t bytes);

}  // namespace itemsets::passes
