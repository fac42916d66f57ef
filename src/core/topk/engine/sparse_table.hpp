// Nodes with many columns, whose rows list the ones they have.
#pragma once

#include "core/topk/engine/tally.hpp"

namespace itemsets {

// Views the start of a basket in the window, or of a row in a table. Its columns ascend, and are padded.
struct SparseRow {
  const uint32_t* columns;
  const Utility* utilities;
  uint32_t size;
  Utility prefix;
  Signature signature;
};

// The most that the row gives to an itemset with at most `room` of its columns.
Utility reach_of(const SparseRow& row, uint32_t room);

// Renumbers some of a node's columns from zero, and leaves out the rest.
class ColumnMap {
 public:
  static constexpr uint32_t left_out = UINT32_MAX;
  static constexpr uint32_t folded = UINT32_MAX - 1;

  void assign(size_t column_count, std::span<const uint32_t> kept,
              std::span<const uint32_t> folded_columns = {});
  uint32_t operator[](uint32_t column) const { return places_[column]; }
  size_t size() const { return kept_count_; }
  // All the columns from this one on are left out.
  uint32_t end() const { return end_; }

 private:
  Vector<uint32_t> places_;
  Vector<uint32_t> assigned_;
  size_t kept_count_ = 0;
  uint32_t end_ = 0;
};

// One tally for each column of the map.
void tally_columns(std::span<const SparseRow> rows, const ColumnMap& map, uint32_t room,
                   Vector<ColumnTally>& tallies);

class SparseTable {
 public:
  // Copies the rows under the map.
  void fill(std::span<const SparseRow> rows, const ColumnMap& map);
  void all_rows(Vector<SparseRow>& rows) const;

  // Sorts the rows, lists each column's, and sets the bound of each column's child.
  void index(uint32_t room, Vector<Utility>& child_bounds);
  void rows_of_child(uint32_t column, Vector<SparseRow>& rows) const;

  size_t row_count() const { return heads_.size(); }
  size_t line_count() const { return utilities_.size(); }

  Vector<Rank> ranks;  // of the columns

 private:
  struct Head {
    Utility prefix;
    Signature signature;
  };
  struct Cell {
    uint32_t row;
    uint32_t line;
  };

  SparseRow row_before(uint32_t row, uint32_t line) const;

  Vector<Head> heads_;
  Vector<uint32_t> starts_;
  Vector<uint32_t> columns_;
  Vector<Utility> utilities_;
  Vector<uint32_t> first_cell_;
  Vector<Cell> cells_;
};

}  // namespace itemsets
