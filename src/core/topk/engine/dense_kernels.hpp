// The vector loops over dense rows, in the best version that the processor runs.
#pragma once

#include "core/topk/engine/dense_table.hpp"

namespace itemsets {

struct DenseKernels {
  // Adds the cells of each row to those of the table's row with its number. A number is first used after all
  // lower ones, and its cells need not be zero. `stride` is a multiple of DenseTable::lanes.
  void (*merge)(std::span<const DenseView> rows, const uint32_t* numbers, Utility* table, size_t stride);
  // Sets the tallies of the rows' first `column_count` columns, for itemsets of at most `room` of them.
  void (*tally)(std::span<const DenseView> rows, size_t column_count, uint32_t room, ColumnTally* tallies);
};

DenseKernels dense_kernels();

}  // namespace itemsets
