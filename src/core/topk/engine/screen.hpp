#pragma once

#include <array>
#include <cstring>

#include "core/window/window_batch.hpp"

namespace itemsets {

// Finds the columns of a node that are worth a closer look: it bounds each by the reach of the rows that have
// it. Most nodes of sparse data end here, so this is the innermost loop of the search there.
class Screen {
 public:
  struct Result {
    Vector<uint32_t> passed;  // ascending
    Vector<Utility> bounds;   // theirs
    size_t columns_seen = 0;
    Utility best_rejected = 0;
    Utility best_outside = 0;  // of the columns that are not companions, passed or not

    // Rejects those below a higher threshold.
    void narrow(Utility threshold);
  };

  static constexpr size_t lanes = 8;

  void start(size_t column_count);

  // Rows are laid end to end in steps of fixed size, and summed later in one long loop: a loop for each short
  // row would spend its time on mispredicted exits. So this reads up to line_padding columns past the row.
  void add(const uint32_t* columns, uint32_t size, Utility reach) {
    do {
      if (queued_ > queue_size - line_padding) flush();
      std::memcpy(&columns_[queued_], columns, line_padding * sizeof *columns);
      std::fill_n(&reaches_[queued_], line_padding, reach);
      const uint32_t step = std::min(size, line_padding);
      queued_ += step;
      columns += step;
      size -= step;
    } while (size > 0);
  }

  // Valid until the next start().
  Result& finish(Utility threshold, std::span<const uint32_t> companions = {});

 private:
  static constexpr size_t queue_size = 2048;

  void flush();

  size_t column_count_ = 0;
  size_t queued_ = 0;
  bool overflowed_ = false;
  std::array<uint32_t, queue_size> columns_;
  std::array<Utility, queue_size> reaches_;
  Vector<Utility> bounds_;  // all zero between nodes
  Vector<std::pair<uint32_t, Utility>> passed_;
  Result result_;
};

}  // namespace itemsets
