// Where a set of rows meets a column, in the best version that the processor runs.
#pragma once

#include "core/window/occurrence.hpp"

namespace itemsets {

// Row r is bit r % 64 of word r / 64.
using RowBits = std::span<const uint64_t>;

// One item's lines in some baskets, which are called rows. It has a cell for each, in the order of the rows.
struct Column {
  Rank rank;
  Count cell_count;
  uint32_t* rows;
  Utility* utilities;
  uint64_t* bits;  // the rows once more; null if they are so few that the list is quicker
};

struct ColumnKernels {
  // The number of the column's cells that lie in those rows.
  Count (*count)(const Column& column, RowBits rows);
  // The same, and lists their places in `cells`, which has room for all the column's.
  Count (*select)(const Column& column, RowBits rows, uint32_t* cells);
  // The same, and makes `common` their rows.
  Count (*intersect)(const Column& column, RowBits rows, uint64_t* common);
};

ColumnKernels column_kernels();

}  // namespace itemsets
