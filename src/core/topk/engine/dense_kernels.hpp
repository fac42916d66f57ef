// The vector loops over dense rows, in the best version that the processor runs.
#pragma once

#include <optional>

#include "core/topk/engine/dense_rows.hpp"

namespace itemsets {

template <class Cell>
struct DenseKernels {
  // Writes the rows of a column's child, or with no column all rows, and returns how many. Those with fewer
  // than `least_columns` to offer are left out.
  size_t (*select)(DenseRows<Cell> table, std::optional<uint32_t> column, uint32_t least_columns,
                   DenseRow* selected, NodeTally& node);
  // Sets the tallies of the rows' first `column_count` columns, for itemsets of at most `room` of them.
  void (*tally)(DenseRows<Cell> node, size_t column_count, uint32_t room, ColumnTally* tallies);
  // Adds each row to the one with its new number. A number is first used after all lower ones.
  void (*merge)(DenseRows<Cell> node, const uint32_t* numbers, DensePlace<Cell> to);
  // Copies each row under the layout, keeping its number, and adds what it gives to each column's child.
  void (*arrange)(DenseRows<Cell> node, const Layout& layout, uint32_t room, DensePlace<Cell> to,
                  Utility* child_bounds);
};

const OneForEachCell<DenseKernels>& all_dense_kernels();

template <class Cell>
const DenseKernels<Cell>& dense_kernels() {
  return std::get<DenseKernels<Cell>>(all_dense_kernels());
}

}  // namespace itemsets
