// Nodes with many columns, whose rows list the ones they have.
#pragma once

#include "core/topk/engine/column_map.hpp"
#include "core/topk/engine/gathered_rows.hpp"
#include "core/topk/engine/tally.hpp"

namespace itemsets {

class SparseTable {
 public:
  struct Head {
    Utility prefix;
    Signature signature;
  };
  // The rows of a child, with what they inherit from the table that they lie in, or else from the window.
  struct Inherited {
    const GatheredRows& rows;
    const SparseTable* parent;
    bool is_signed;  // without a parent, whether they need signatures

    FlatRows flat() const { return rows.flat(); }
    std::span<const Utility> utilities_of(uint32_t row) const { return rows.utilities_of(row); }
    Head head_of(uint32_t row) const;
  };

  // Copies the rows of an Inherited or another table under the map, but not those that it leaves with fewer
  // than `least` lines.
  template <class Source>
  void fill(const Source& source, const ColumnMap& map, uint32_t least);
  // Adds some columns of the table that this one was filled from to the prefix.
  void fold(const SparseTable& source, std::span<const uint32_t> columns);
  // Or a table is filled row by row.
  void add_line(uint32_t column, Utility utility);
  void end_row(Head head);
  void end_rows() { lines_.ranks.resize(line_count() + line_padding, 0); }

  // The most that each row gives to an itemset with at most `room` of its columns.
  void find_reaches(uint32_t room, Vector<Utility>& reaches) const;
  // Of the lines and the prefixes.
  Utility turnover() const;
  NodeTally tally(uint32_t room, Vector<ColumnTally>& tallies) const;

  // Sorts the rows, lists each column's, and sets the bound of each column's child.
  void index(uint32_t room, Vector<Utility>& child_bounds);
  Run rows_of_child(uint32_t column) const {
    return {&lines_, {cells_.data() + first_cell_[column], cells_.data() + first_cell_[column + 1]}};
  }

  FlatRows flat() const {
    return {{lines_.ranks.data(), line_count()}, row_of_.data(), starts_.data(), row_count()};
  }
  std::span<const Utility> utilities_of(uint32_t row) const {
    return {lines_.utilities.data() + starts_[row], lines_.utilities.data() + starts_[row + 1]};
  }
  Head head_of(uint32_t row) const { return heads_[row]; }
  Head head_at(uint32_t line) const { return heads_[row_of_[line]]; }
  const LineStore& lines() const { return lines_; }

  size_t row_count() const { return heads_.size(); }
  size_t line_count() const { return lines_.line_count(); }

  Vector<Rank> ranks;  // of the columns

 private:
  LineStore lines_;  // with columns for ranks
  Vector<uint32_t> row_of_;
  Vector<Head> heads_;
  Vector<uint32_t> starts_{0};
  Vector<uint32_t> first_cell_;
  Vector<Occurrence> cells_;

  // Where fill() found each row and line.
  Vector<uint32_t> old_rows_;
  Vector<uint32_t> offsets_;
};

}  // namespace itemsets
