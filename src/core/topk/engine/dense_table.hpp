// Nodes with at most 64 columns, in which rows with equal words are merged into one.
#pragma once

#include "core/topk/engine/dense_rows.hpp"
#include "core/topk/engine/row_merger.hpp"
#include "core/topk/engine/sparse_table.hpp"
#include "core/window/window_batch.hpp"

namespace itemsets {

// The buffers that filling a table needs.
struct DenseScratch {
  RowMerger merger;
  Vector<uint64_t> words;
};

// Of its rows, the children of a node need only those with one of their columns.
struct DenseCut {
  uint64_t kept;
  uint64_t needed;
  size_t width;  // the cells from here on are dropped

  static DenseCut of(const Layout& layout);
  static DenseCut to_first(size_t width);
};

template <class Cell>
class DenseTable {
 public:
  void fill(const SparseTable& table, DenseScratch& scratch);
  // The rows are whole baskets, which have been signed, and the columns ranks.
  void fill(BatchSpan batches, const DenseCut& cut, DenseScratch& scratch);
  // With some rows of another table, which it spends.
  void fill(const DenseTable& source, Vector<DenseRow>& rows, const DenseCut& cut, DenseScratch& scratch);
  // Makes it the table of a node's children, from one that was cut to the layout, and sets the bound of each
  // column's child.
  void arrange(const DenseTable& source, const Layout& layout, uint32_t room, Vector<Utility>& child_bounds);

  // The rows of a column's child, or with no column all rows. Those with fewer than `least_columns` to offer
  // are left out.
  NodeTally select(std::optional<uint32_t> column, uint32_t least_columns, Vector<DenseRow>& selected) const;
  // For each of the tallies' columns, over rows that select() gave.
  void tally(std::span<const DenseRow> rows, uint32_t room, std::span<ColumnTally> tallies) const;

  size_t row_count() const { return rows_.size(); }

  Vector<Rank> ranks;  // of the columns

 private:
  friend class LiveTable;

  DenseRows<Cell> with_cells(std::span<const DenseRow> rows) const { return {rows, cells_.data(), stride_}; }
  DensePlace<Cell> make_place(size_t row_count, size_t width);
  void start_rows(uint32_t count, size_t width, const RowMerger& merger);
  // `numbers` has the row of each basket. The cells of the rows from `first_new` on need not be zero.
  template <int sign>
  void add_baskets(BatchSpan batches, size_t width, const uint32_t* numbers, uint32_t first_new);

  size_t stride_ = 0;
  Vector<DenseRow> rows_;
  Vector<Cell> cells_;
};

// A dense table of the first ranks that follows the baskets as they come and go. Its signatures mean nothing.
class LiveTable {
 public:
  explicit LiveTable(Rank column_count);

  // The batches have been signed. `sign` is 1 for those that arrive, and -1 for those that depart.
  template <int sign>
  void follow(BatchSpan batches);

  const DenseTable<Utility>& dense() const { return dense_; }

 private:
  DenseTable<Utility> dense_;
  HashMap<uint64_t, uint32_t, WordHash> numbers_;
};

}  // namespace itemsets
