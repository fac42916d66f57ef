// Nodes with many columns, whose rows list the ones they have.
#pragma once

#include "core/topk/engine/gathered_rows.hpp"
#include "core/topk/engine/tally.hpp"

namespace itemsets {

// Renumbers some of a node's columns from zero, and leaves out the rest.
class ColumnMap {
 public:
  static constexpr uint32_t left_out = UINT32_MAX;
  static constexpr uint32_t folded = UINT32_MAX - 1;

  void assign(size_t column_count, std::span<const uint32_t> kept,
              std::span<const uint32_t> folded_columns = {});
  const uint32_t* places() const { return places_.data(); }
  bool folds() const { return folds_; }

 private:
  Vector<uint32_t> places_;
  Vector<uint32_t> assigned_;
  bool folds_ = false;
};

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
    const Utility& utility_at(uint32_t line, uint32_t row) const { return rows.utility_at(line, row); }
    Head head_of(uint32_t row) const;
  };

  // Copies the rows of an Inherited or another table under the map, but not those that it leaves with fewer
  // than `least` lines.
  template <class Source>
  void fill(const Source& source, const ColumnMap& map, uint32_t least);
  // Or a table is filled row by row.
  void add_line(uint32_t column, Utility utility);
  void end_row(Head head);

  // The most that each row gives to an itemset with at most `room` of its columns.
  void find_reaches(uint32_t room, Vector<Utility>& reaches) const;
  NodeTally tally(uint32_t room, Vector<ColumnTally>& tallies) const;

  // Sorts the rows, lists each column's, and sets the bound of each column's child.
  void index(uint32_t room, Vector<Utility>& child_bounds);
  Run rows_of_child(uint32_t column) const {
    return {&lines_, {cells_.data() + first_cell_[column], cells_.data() + first_cell_[column + 1]}};
  }

  FlatRows flat() const { return {{lines_.ranks.data(), line_count()}, row_of_.data(), row_count()}; }
  const Utility& utility_at(uint32_t line, uint32_t /*row*/) const { return lines_.utilities[line]; }
  Head head_of(uint32_t row) const { return heads_[row]; }
  Head head_at(uint32_t line) const { return heads_[row_of_[line]]; }
  const LineStore& lines() const { return lines_; }
  std::span<const uint32_t> starts() const { return starts_; }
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

  // What fill() has chosen of the source.
  Vector<uint32_t> kept_lines_;
  Vector<uint32_t> kept_rows_;
  Vector<uint32_t> new_rows_;
};

}  // namespace itemsets
