// The vector loops over dense rows, in the best version that the processor runs.
#pragma once

#include "core/topk/engine/dense_table.hpp"

namespace itemsets {

struct DenseKernels {
  // `count` is a multiple of DenseTable::lanes.
  void (*add_cells)(Utility* to, const Utility* from, size_t count);
  // Sets the tallies of the rows' first `column_count` columns, for itemsets of at most `room` of them.
  void (*tally)(std::span<const DenseView> rows, size_t column_count, uint32_t room, ColumnTally* tallies);
};

DenseKernels dense_kernels();

}  // namespace itemsets
