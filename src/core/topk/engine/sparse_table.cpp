#include "core/topk/engine/sparse_table.hpp"

#include <numeric>

#include "core/baskets/sort_lines.hpp"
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

void ColumnMap::assign(size_t column_count, std::span<const uint32_t> kept,
                       std::span<const uint32_t> folded_columns) {
  for (const uint32_t column : assigned_) places_[column] = left_out;
  if (places_.size() < column_count) places_.resize(column_count, left_out);
  assigned_.assign(kept.begin(), kept.end());
  assigned_.insert(assigned_.end(), folded_columns.begin(), folded_columns.end());
  for (uint32_t place = 0; place < kept.size(); ++place) places_[kept[place]] = place;
  for (const uint32_t column : folded_columns) places_[column] = folded;
  folds_ = !folded_columns.empty();
}

inline SparseTable::Head SparseTable::Inherited::head_of(uint32_t row) const {
  const Utility& own = rows.own_utility(row);
  if (parent == nullptr) return {own, is_signed ? signature_of(rows.columns_of(row)) : 0};
  const Head head = parent->head_at(&own - parent->lines_.utilities.data());
  return {head.prefix + own, head.signature};
}

// No loop here has a branch that depends on the data, so the reads of scattered utilities overlap.
template <class Source>
void SparseTable::fill(const Source& source, const ColumnMap& map, uint32_t least) {
  constexpr uint32_t dropped = UINT32_MAX;
  const FlatRows from = source.flat();
  const uint32_t* columns = from.columns.data();
  const uint32_t* row_of = from.row_of;
  const uint32_t* places = map.places();

  uint32_t* __restrict kept = make_room(kept_lines_, from.columns.size() + 1);
  size_t kept_count = 0;
  for_each_step(from.columns.size(), [&](size_t line) {
    kept[kept_count] = line;
    kept_count += places[columns[line]] != ColumnMap::left_out ? 1 : 0;
  });

  new_rows_.assign(from.row_count, 0);
  uint32_t* __restrict new_rows = new_rows_.data();
  if (map.folds()) {
    for_each_step(kept_count, [=](size_t at) {
      new_rows[row_of[kept[at]]] += places[columns[kept[at]]] != ColumnMap::folded ? 1 : 0;
    });
  } else {
    for_each_step(kept_count, [=](size_t at) { ++new_rows[row_of[kept[at]]]; });
  }
  uint32_t* __restrict kept_rows = make_room(kept_rows_, from.row_count + 1);
  uint32_t* __restrict starts = make_room(starts_, from.row_count + 1);
  uint32_t rows = 0;
  uint32_t lines = 0;
  for_each_step(from.row_count, [&](size_t row) {
    const uint32_t size = new_rows[row];
    const uint32_t stays = -static_cast<uint32_t>(size >= least);
    kept_rows[rows] = row;
    starts[rows] = lines;
    new_rows[row] = rows | ~stays;
    rows -= stays;
    lines += size & stays;
  });
  starts[rows] = lines;
  starts_.resize(rows + 1);

  Head* __restrict heads = make_room(heads_, rows);

  // One to spare, since a line is written before it is known to be kept.
  uint32_t* __restrict to_columns = make_room(lines_.ranks, lines + line_padding);
  Utility* __restrict to_utilities = make_room(lines_.utilities, lines + 1);
  uint32_t* __restrict to_rows = make_room(row_of_, lines + 1);
  // A row's head lies beside its lines, so it is read while they are still in the cache.
  constexpr size_t stretch = 128;
  size_t next = 0;
  size_t next_head = 0;
  for (size_t first = 0; first < kept_count; first += stretch) {
    checkpoint();
    const size_t end = std::min(first + stretch, kept_count);
    for (size_t at = end; at < std::min(end + stretch, kept_count); ++at)
      __builtin_prefetch(&source.utility_at(kept[at], row_of[kept[at]]));
    for (size_t at = first; at < end; ++at) {
      const uint32_t line = kept[at];
      const uint32_t row = row_of[line];
      const uint32_t place = to_columns[next] = places[columns[line]];
      const uint32_t new_row = to_rows[next] = new_rows[row];
      to_utilities[next] = source.utility_at(line, row);
      next += static_cast<size_t>(new_row != dropped) & static_cast<size_t>(place != ColumnMap::folded);
    }
    for (const size_t stop = next == 0 ? 0 : to_rows[next - 1] + 1; next_head < stop; ++next_head)
      heads[next_head] = source.head_of(kept_rows[next_head]);
  }
  for (; next_head < rows; ++next_head) heads[next_head] = source.head_of(kept_rows[next_head]);
  std::fill_n(to_columns + lines, line_padding, 0);
  lines_.utilities.resize(lines);
  if (!map.folds()) return;
  for_each_step(kept_count, [&](size_t at) {
    const uint32_t row = row_of[kept[at]];
    if (places[columns[kept[at]]] == ColumnMap::folded && new_rows[row] != dropped)
      heads[new_rows[row]].prefix += source.utility_at(kept[at], row);
  });
}

template void SparseTable::fill(const Inherited&, const ColumnMap&, uint32_t);
template void SparseTable::fill(const SparseTable&, const ColumnMap&, uint32_t);

void SparseTable::add_line(uint32_t column, Utility utility) {
  lines_.ranks.push_back(column);
  lines_.utilities.push_back(utility);
  row_of_.push_back(heads_.size());
}

void SparseTable::end_row(Head head) {
  heads_.push_back(head);
  starts_.push_back(line_count());
}

void SparseTable::find_reaches(uint32_t room, Vector<Utility>& reaches) const {
  Utility* __restrict next = make_room(reaches, row_count());
  const Utility* utilities = lines_.utilities.data();
  with_reach_of(room, ranks.size(), [&](const auto& reach_of) {
    for (size_t row = 0; row < row_count(); ++row) {
      checkpoint();
      Reach reach;
      for (size_t line = starts_[row], end = starts_[row + 1]; line < end; ++line) reach.add(utilities[line]);
      *next++ = std::max<Utility>(heads_[row].prefix + reach_of(reach), 0);
    }
  });
}

NodeTally SparseTable::tally(uint32_t room, Vector<ColumnTally>& tallies) const {
  NodeTally node;
  for (const Head& head : heads_) node.add_row(head.prefix, 1, head.signature);
  tallies.assign(ranks.size(), {});
  const uint32_t* columns = lines_.ranks.data();
  const Utility* utilities = lines_.utilities.data();
  for (size_t row = 0; row < row_count() && !tallies.empty(); ++row) {
    checkpoint();
    const size_t end = starts_[row + 1];
    Reach reach;
    for (size_t line = starts_[row]; line < end; ++line) reach.add(utilities[line]);
    const LineBound bound(heads_[row].prefix, reach, room);
    for (size_t line = starts_[row]; line < end; ++line) {
      const Utility utility = utilities[line];
      ColumnTally& tally = tallies[columns[line]];
      ++tally.support;
      tally.utility += utility;
      tally.bound += bound(utility);
      tally.effect += std::max<Utility>(utility, 0);
    }
  }
  return node;
}

void SparseTable::index(uint32_t room, Vector<Utility>& child_bounds) {
  const uint32_t* columns = lines_.ranks.data();
  const Utility* utilities = lines_.utilities.data();
  sort_lines(starts_, lines_.ranks.data(), lines_.utilities.data());
  find_reaches(room, child_bounds);
  lines_.make_room_for_reach(child_bounds.empty() ? 0 : std::ranges::max(child_bounds));
  // One place ahead, so that filling each column's list leaves the next one's start behind.
  first_cell_.assign(ranks.size() + 2, 0);
  for (const uint32_t column : flat().columns) ++first_cell_[column + 2];
  std::partial_sum(first_cell_.begin(), first_cell_.end(), first_cell_.begin());
  make_room(cells_, line_count());
  child_bounds.assign(ranks.size(), 0);
  with_reach_of(room - 1, ranks.size(), [&](const auto& reach_of) {
    for (uint32_t row = 0; row < heads_.size(); ++row) {
      checkpoint();
      const Utility prefix = heads_[row].prefix;
      Reach earlier;
      for (uint32_t first = starts_[row], line = first, end = starts_[row + 1]; line < end; ++line) {
        const Utility reach = std::max<Utility>(prefix + utilities[line] + reach_of(earlier), 0);
        child_bounds[columns[line]] += reach;
        cells_[first_cell_[columns[line] + 1]++] = {first, line, lines_.packed(reach)};
        earlier.add(utilities[line]);
      }
    }
  });
}

}  // namespace itemsets
