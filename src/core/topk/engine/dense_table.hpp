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
  friend class LiveTable;
  class RowIndex;

  void clear(size_t column_count);
  // `number` is that of the row's twin, or else the number of rows.
  Utility* cells_to_add_to(size_t number, const DenseRow& row);
  // number_of(word, next) is as in RowIndex. Returns the sum of the rows' reaches.
  template <int sign, class NumberOf>
  Utility add(std::span<const SparseRow> rows, const ColumnMap& map, const NumberOf& number_of);

  size_t stride_ = 0;
  Vector<DenseRow> rows_;
  Vector<Utility> cells_;
};

// A dense table that follows the baskets as they come and go. Its signatures mean nothing.
class LiveTable {
 public:
  explicit LiveTable(std::span<const Rank> ascending);

  // The map is of the table's ranks. Returns the most that the rows give to an itemset of those.
  Utility add(std::span<const SparseRow> rows, const ColumnMap& map);
  void remove(std::span<const SparseRow> rows, const ColumnMap& map);

  const DenseTable& dense() const { return dense_; }
  std::span<const Rank> ranks() const { return dense_.ranks; }
  size_t row_count() const { return dense_.row_count(); }
  size_t cell_count() const { return row_count() * (dense_.stride_ + DenseTable::lanes); }

 private:
  uint32_t number_of(uint64_t word, uint32_t next) { return numbers_.try_emplace(word, next).first->second; }

  DenseTable dense_;
  HashMap<uint64_t, uint32_t, WordHash> numbers_;
};

}  // namespace itemsets
