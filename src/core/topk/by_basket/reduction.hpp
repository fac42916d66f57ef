#pragma once

#include "core/topk/by_basket/overlap_table.hpp"

namespace itemsets {

// Takes from a block the rows, columns and supports that no biclique reaching the threshold can have. Each
// loss lowers the bounds of the rest, so most blocks fall apart.
struct Reduction {
  // The block gets what is left of those rows, which may be its own, with their sizes and excesses. Returns
  // false if nothing is left.
  bool reduce(Block& block, Rows rows, Rows barred, Utility threshold);

  const OverlapTable* table = nullptr;
  Utility unit = 0;
  uint32_t min_size = 0;
  uint32_t max_size = 0;
  Allowance::Meter* meter = nullptr;

  // Buffers.
  Vector<Word> digits;
  Vector<Word> wide_columns;
  Vector<Word> columns_with_excess;
  Vector<BasketLists::ItemGain> column_gains;
  Vector<Utility> column_excesses;
  Vector<Utility> column_bounds;
  Vector<uint32_t> rows_by_size;
  Vector<Utility> row_excesses;
};

}  // namespace itemsets
