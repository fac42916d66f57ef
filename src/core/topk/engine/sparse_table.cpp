#include "core/topk/engine/sparse_table.hpp"

#include <numeric>

#include "core/baskets/sort_lines.hpp"
#include "core/runtime/threads.hpp"
#include "core/window/reach.hpp"

namespace itemsets {
namespace {

// The most that a row gives to an itemset that has one line of it, and at most `room` in all.
class LineBound {
 public:
  LineBound(Utility prefix, const Reach& reach, uint32_t room)
      : with_all_(prefix + reach.of(room)), with_others_(prefix + reach.of(room - 1)) {}

  Utility operator()(Utility utility) const {
    return std::max<Utility>(std::min(with_all_ + std::min<Utility>(utility, 0), with_others_ + utility), 0);
  }

 private:
  Utility with_all_;
  Utility with_others_;
};

}  // namespace

Utility reach_of(const SparseRow& row, uint32_t room) {
  Utility total = row.prefix;
  with_reach_of(room, row.size, [&](const auto& reach_of) {
    Reach reach;
    for (uint32_t line = 0; line < row.size; ++line) reach.add(row.utilities[line]);
    total += reach_of(reach);
  });
  return std::max<Utility>(total, 0);
}

void ColumnMap::assign(size_t column_count, std::span<const uint32_t> kept,
                       std::span<const uint32_t> folded_columns) {
  for (const uint32_t column : assigned_) places_[column] = left_out;
  if (places_.size() < column_count) places_.resize(column_count, left_out);
  assigned_.assign(kept.begin(), kept.end());
  assigned_.insert(assigned_.end(), folded_columns.begin(), folded_columns.end());
  for (uint32_t place = 0; place < kept.size(); ++place) places_[kept[place]] = place;
  for (const uint32_t column : folded_columns) places_[column] = folded;
  kept_count_ = kept.size();
  end_ = assigned_.empty() ? 0 : std::ranges::max(assigned_) + 1;
}

void tally_columns(std::span<const SparseRow> rows, const ColumnMap& map, uint32_t room,
                   Vector<ColumnTally>& tallies) {
  tallies.assign(map.size(), {});
  if (tallies.empty()) return;
  for (const SparseRow& row : rows) {
    checkpoint();
    Reach reach;
    for (uint32_t line = 0; line < row.size; ++line)
      reach.add(map[row.columns[line]] == ColumnMap::left_out ? 0 : row.utilities[line]);
    const LineBound bound(row.prefix, reach, room);
    for (uint32_t line = 0; line < row.size; ++line) {
      const uint32_t place = map[row.columns[line]];
      if (place == ColumnMap::left_out) continue;
      const Utility utility = row.utilities[line];
      ColumnTally& tally = tallies[place];
      ++tally.support;
      tally.utility += utility;
      tally.bound += bound(utility);
      tally.effect += std::max<Utility>(utility, 0);
    }
  }
}

void SparseTable::fill(std::span<const SparseRow> rows, const ColumnMap& map) {
  size_t lines = 0;
  for (const SparseRow& row : rows) lines += std::min<size_t>(row.size, map.size());
  // One to spare, since a line is written before it is known to be kept.
  columns_.resize(lines + line_padding);
  utilities_.resize(lines + 1);
  heads_.resize(rows.size());
  starts_.resize(rows.size() + 1);
  uint32_t kept = 0;
  for (size_t index = 0; index < rows.size(); ++index) {
    checkpoint();
    const SparseRow row = rows[index];
    Utility prefix = row.prefix;
    starts_[index] = kept;
    for (uint32_t line = 0; line < row.size; ++line) {
      const uint32_t place = map[row.columns[line]];
      columns_[kept] = place;
      utilities_[kept] = row.utilities[line];
      kept += place < ColumnMap::folded ? 1 : 0;
      prefix += place == ColumnMap::folded ? row.utilities[line] : 0;
    }
    heads_[index] = {prefix, row.signature};
  }
  starts_.back() = kept;
  std::fill_n(columns_.data() + kept, line_padding, 0);
  utilities_.resize(kept);
}

SparseRow SparseTable::row_before(uint32_t row, uint32_t line) const {
  const uint32_t first = starts_[row];
  return {columns_.data() + first, utilities_.data() + first, line - first, heads_[row].prefix,
          heads_[row].signature};
}

void SparseTable::all_rows(Vector<SparseRow>& rows) const {
  rows.resize(heads_.size());
  for (uint32_t row = 0; row < heads_.size(); ++row) rows[row] = row_before(row, starts_[row + 1]);
}

void SparseTable::index(uint32_t room, Vector<Utility>& child_bounds) {
  sort_lines(starts_, columns_.data(), utilities_.data());
  // One place ahead, so that filling each column's list leaves the next one's start behind.
  first_cell_.assign(ranks.size() + 2, 0);
  for (const uint32_t column : std::span(columns_).first(line_count())) ++first_cell_[column + 2];
  std::partial_sum(first_cell_.begin(), first_cell_.end(), first_cell_.begin());
  cells_.resize(line_count());
  child_bounds.assign(ranks.size(), 0);
  with_reach_of(room - 1, ranks.size(), [&](const auto& reach_of) {
    for (uint32_t row = 0; row < heads_.size(); ++row) {
      checkpoint();
      Reach earlier;
      for (uint32_t line = starts_[row]; line < starts_[row + 1]; ++line) {
        const uint32_t column = columns_[line];
        child_bounds[column] +=
            std::max<Utility>(heads_[row].prefix + utilities_[line] + reach_of(earlier), 0);
        cells_[first_cell_[column + 1]++] = {row, line};
        earlier.add(utilities_[line]);
      }
    }
  });
}

void SparseTable::rows_of_child(uint32_t column, Vector<SparseRow>& rows) const {
  rows.clear();
  for (uint32_t cell = first_cell_[column]; cell < first_cell_[column + 1]; ++cell) {
    rows.push_back(row_before(cells_[cell].row, cells_[cell].line));
    rows.back().prefix += utilities_[cells_[cell].line];
  }
}

}  // namespace itemsets
