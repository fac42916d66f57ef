#include "core/frequent/column_kernels.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/frequent/column_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops: what the instruction sets add is counting bits.
HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {

HWY_INLINE uint64_t bit_of_row(RowBits rows, uint32_t row) { return rows[row / 64] >> row % 64 & 1; }

Count count_cells(const Column& column, RowBits rows) {
  uint64_t count = 0;
  if (column.bits == nullptr) {
    for (const uint32_t row : std::span(column.rows, column.cell_count)) count += bit_of_row(rows, row);
  } else {
    for (size_t word = 0; word < rows.size(); ++word) count += std::popcount(rows[word] & column.bits[word]);
  }
  return count;
}

Count select_cells(const Column& column, RowBits rows, uint32_t* __restrict cells) {
  size_t count = 0;
  if (column.bits == nullptr) {
    for (uint32_t cell = 0; cell < column.cell_count; ++cell) {
      cells[count] = cell;
      count += bit_of_row(rows, column.rows[cell]);
    }
    return count;
  }
  uint32_t earlier_cells = 0;
  for (size_t word = 0; word < rows.size(); ++word) {
    const uint64_t own = column.bits[word];
    for (uint64_t common = own & rows[word]; common != 0; common &= common - 1)
      cells[count++] = earlier_cells + std::popcount(own & (common - 1) & ~common);
    earlier_cells += std::popcount(own);
  }
  return count;
}

Count intersect_rows(const Column& column, RowBits rows, uint64_t* __restrict common) {
  uint64_t count = 0;
  if (column.bits == nullptr) {
    std::fill_n(common, rows.size(), 0);
    for (const uint32_t row : std::span(column.rows, column.cell_count)) {
      const uint64_t bit = bit_of_row(rows, row);
      common[row / 64] |= bit << row % 64;
      count += bit;
    }
  } else {
    for (size_t word = 0; word < rows.size(); ++word)
      count += std::popcount(common[word] = rows[word] & column.bits[word]);
  }
  return count;
}

ColumnKernels own_column_kernels() { return {count_cells, select_cells, intersect_rows}; }

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(own_column_kernels);

ColumnKernels column_kernels() { return HWY_DYNAMIC_DISPATCH(own_column_kernels)(); }

}  // namespace itemsets
#endif
