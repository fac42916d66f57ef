// The rows of a node with at most 64 columns: each is one word of column bits and a vector of utilities, its
// cells.
#pragma once

#include <tuple>

#include "core/topk/engine/tally.hpp"

namespace itemsets {

inline constexpr size_t max_dense_columns = 64;
// Cells are padded to whole vectors of the widest kind.
inline constexpr size_t dense_lanes = 8;

constexpr size_t padded_to_lanes(size_t column_count) {
  return (column_count + dense_lanes - 1) / dense_lanes * dense_lanes;
}

// A vector holds twice as many of these as of utilities. They serve a table whose turnover, prefixes
// included, is below the limit: no sum over its rows is more than twice that.
using NarrowCell = int32_t;
inline constexpr Utility narrow_turnover_limit = Utility{1} << 30;

template <template <class> class Part>
using OneForEachCell = std::tuple<Part<NarrowCell>, Part<Utility>>;

struct DenseRow {
  uint64_t columns;
  Utility prefix;
  Signature signature;
  Count weight;     // the baskets merged into it
  uint32_t number;  // in the table that has its cells

  void merge(Utility other_prefix, Signature other_signature, Count other_weight) {
    prefix += other_prefix;
    signature &= other_signature;
    weight += other_weight;
  }
};

// A table's rows, or some of them as one of its nodes sees them. A cell is zero where its row lacks the
// column, and may hold anything past the node's columns.
template <class Cell>
struct DenseRows {
  std::span<const DenseRow> rows;
  const Cell* cells;
  size_t stride;  // a multiple of dense_lanes

  const Cell* cells_of(const DenseRow& row) const { return cells + row.number * stride; }
};

// Where a table is written.
template <class Cell>
struct DensePlace {
  DenseRow* rows;
  Cell* cells;
  size_t stride;
};

}  // namespace itemsets
