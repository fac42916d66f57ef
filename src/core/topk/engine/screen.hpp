#pragma once

#include "core/window/occurrence.hpp"

namespace itemsets {

// The rows of a node, laid end to end: a loop for each short row would spend its time on mispredicted exits.
struct FlatRows {
  std::span<const uint32_t> columns;  // one for each line, with line_padding more behind them
  const uint32_t* row_of;             // likewise
  const uint32_t* starts;             // one for each row, and the end of the last
  size_t row_count;
};

// Finds the columns of a node that are worth a closer look: it bounds each by the reach of the rows that have
// it. Most nodes of sparse data end here, so this is the innermost loop of the search there.
class Screen {
 public:
  struct Result {
    Vector<uint32_t> passed;  // ascending
    Utility best_rejected = 0;
    Utility best_outside = 0;  // of the columns past the staples', passed or not
  };

  static constexpr size_t lanes = 8;

  // `reaches` has the most that each row gives to an itemset. Valid until the next call.
  // Columns with less than `min_support` may be rejected too.
  const Result& of(const FlatRows& rows, const Utility* reaches, size_t column_count, Utility threshold,
                   uint64_t min_support = 1);

 private:
  void reject_rare_columns(const FlatRows& rows, uint64_t min_support, Utility highest_bound);

  Vector<Utility> bounds_;  // all zero between nodes
  Result result_;
};

}  // namespace itemsets
