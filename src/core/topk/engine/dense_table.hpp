// Nodes with at most 64 columns. A row is one word of column bits and a vector of utilities, and equal
// words are merged into one row.
#pragma once

#include "core/topk/engine/row_merger.hpp"
#include "core/topk/engine/sparse_table.hpp"
#include "core/window/window_batch.hpp"

namespace itemsets {

struct DenseRow {
  uint64_t columns;
  Utility prefix;
  Signature signature;
  Count weight;  // the baskets merged into it

  void merge(Utility other_prefix, Signature other_signature, Count other_weight) {
    prefix += other_prefix;
    signature &= other_signature;
    weight += other_weight;
  }
};

// A table's row as one of its nodes sees it.
struct DenseView {
  const Utility* cells;  // zero where the row lacks the column
  DenseRow row;
};

class DenseTable {
 public:
  static constexpr size_t max_columns = 64;
  // Rows are padded to whole vectors of the widest kind.
  static constexpr size_t lanes = 8;

  // The buffers that filling needs.
  struct Scratch {
    RowMerger merger;
    Vector<uint64_t> words;
  };

  void fill(const SparseTable& table, Scratch& scratch);
  // These two make it the table of a node's children, and set the bound of each column's child. The first
  // spends `rows`. In the second the rows are whole baskets, which have been signed, and the columns ranks.
  void fill(Vector<DenseView>& rows, const Layout& layout, uint32_t room, Scratch& scratch,
            Vector<Utility>& child_bounds);
  void fill(BatchSpan batches, const Layout& layout, uint32_t room, Scratch& scratch,
            Vector<Utility>& child_bounds);
  // With the first columns of a wider table. Spends `rows`.
  void fill(Vector<DenseView>& rows, std::span<const Rank> first_ranks, Scratch& scratch);

  // The rows of a column's child, or all rows for the column past the last. Those with fewer than
  // `least_columns` to offer are left out.
  NodeTally select(size_t column, uint32_t least_columns, Vector<DenseView>& selected) const;

  size_t row_count() const { return rows_.size(); }

  Vector<Rank> ranks;  // of the columns

 private:
  friend class LiveTable;

  void start_rows(uint32_t count, size_t width, const RowMerger& merger);
  void merge(std::span<const DenseView> rows, size_t width, RowMerger& merger);
  void arrange(const Layout& layout, uint32_t room, Vector<Utility>& child_bounds);
  // `numbers` has the row of each basket. The cells of the rows from `first_new` on need not be zero.
  template <int sign>
  void add_baskets(BatchSpan batches, size_t width, const uint32_t* numbers, uint32_t first_new);

  size_t stride_ = 0;
  Vector<DenseRow> rows_;
  Vector<Utility> cells_;
};

// A dense table of the first ranks that follows the baskets as they come and go. Its signatures mean nothing.
class LiveTable {
 public:
  explicit LiveTable(Rank column_count);

  // The batches have been signed. `sign` is 1 for those that arrive, and -1 for those that depart.
  template <int sign>
  void follow(BatchSpan batches);

  const DenseTable& dense() const { return dense_; }

 private:
  DenseTable dense_;
  HashMap<uint64_t, uint32_t, WordHash> numbers_;
};

}  // namespace itemsets
