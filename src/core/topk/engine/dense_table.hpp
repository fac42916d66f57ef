// Nodes with at most 64 columns. A row is one word of column bits and a vector of utilities, and equal
// words are merged into one row.
#pragma once

#include "core/topk/engine/sparse_table.hpp"

namespace itemsets {

struct DenseRow {
  uint64_t columns;
  Utility prefix;
  Signature signature;
  Count weight;  // the baskets merged into it
};

// A table's row as one of its nodes sees it.
struct DenseView {
  const Utility* cells;  // zero where the row lacks the column
  DenseRow row;
};

class DenseTable {
 public:
  static constexpr size_t max_columns = 64;
  // Rows are padded with zeros to whole vectors of the widest kind.
  static constexpr size_t lanes = 8;

  void fill(std::span<const SparseRow> rows, const ColumnMap& map);

  // Makes this the table of a node's children, and sets the bound of each column's child. `merged` is
  // scratch.
  void fill(std::span<const DenseView> rows, const Layout& layout, uint32_t room, DenseTable& merged,
            Vector<Utility>& child_bounds);

  // The rows of a column's child, or all rows for the column past the last. Those with fewer than
  // `least_columns` to offer are left out.
  NodeTally select(size_t column, uint32_t least_columns, Vector<DenseView>& selected) const;

  size_t row_count() const { return rows_.size(); }

  Vector<Rank> ranks;  // of the columns

 private:
  class RowIndex;

  void clear(size_t column_count);
  Utility* cells_to_add_to(RowIndex& index, const DenseRow& row);

  size_t stride_ = 0;
  Vector<DenseRow> rows_;
  Vector<Utility> cells_;
};

}  // namespace itemsets
