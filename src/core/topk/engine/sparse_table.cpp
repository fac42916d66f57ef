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

inline SparseTable::Head SparseTable::Inherited::head_of(uint32_t row) const {
  const Utility& own = *std::to_address(rows.utilities_of(row).end());
  if (parent == nullptr) return {own, is_signed ? signature_of(rows.columns_of(row)) : 0};
  const Head head = parent->head_at(&own - parent->lines_.utilities.data());
  return {head.prefix + own, head.signature};
}

template <class Source>
void SparseTable::fill(const Source& source, const ColumnMap& map, uint32_t least) {
  const FlatRows from = source.flat();
  const size_t most_lines = from.columns.size() + line_padding;
  const ColumnMap::Selection kept{make_room(old_rows_, from.row_count + 1),
                                  make_room(starts_, from.row_count + 1), make_room(lines_.ranks, most_lines),
                                  make_room(row_of_, most_lines), make_room(offsets_, most_lines)};
  const size_t rows = map.select(from, least, kept);
  starts_.resize(rows + 1);
  Head* __restrict heads = make_room(heads_, rows);
  Utility* __restrict utilities = make_room(lines_.utilities, starts_.back());

  // The utilities may lie anywhere in the window, so those of the next rows are fetched meanwhile.
  constexpr size_t stretch = 2 * rows_fetched_ahead;
  std::array<const Utility*, stretch> found;
  for (size_t first = 0; first < rows; first += stretch) {
    checkpoint();
    const size_t end = std::min(first + stretch, rows);
    for (size_t row = first; row < end; ++row) {
      const std::span<const Utility> later =
          source.utilities_of(kept.old_rows[std::min(row + stretch, rows - 1)]);
      __builtin_prefetch(later.data());
      __builtin_prefetch(later.data() + later.size());
      found[row % stretch] = source.utilities_of(kept.old_rows[row]).data();
      heads[row] = source.head_of(kept.old_rows[row]);
    }
#pragma GCC unroll 4
    for (size_t line = kept.starts[first], stop = kept.starts[end]; line < stop; ++line) {
      kept.columns[line] = map[kept.columns[line]];
      utilities[line] = found[kept.row_of[line] % stretch][kept.offsets[line]];
    }
  }
}

void SparseTable::fold(const SparseTable& source, std::span<const uint32_t> columns) {
  if (columns.empty()) return;
  Vector<Utility> masks(source.ranks.size(), 0);
  for (const uint32_t column : columns) masks[column] = -1;
  for (size_t row = 0; row < row_count(); ++row) {
    checkpoint();
    Utility sum = 0;
    for (size_t line = source.starts_[old_rows_[row]], end = source.starts_[old_rows_[row] + 1]; line < end;
         ++line)
      sum += source.lines_.utilities[line] & masks[source.lines_.ranks[line]];
    heads_[row].prefix += sum;
  }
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

Utility SparseTable::turnover() const {
  Utility sum = turnover_of(lines_.utilities);
  for (const Head& head : heads_) sum += std::abs(head.prefix);
  return sum;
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
