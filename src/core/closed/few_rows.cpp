#include "core/closed/few_rows.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/closed/few_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/closed/words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace itemsets::closed::HWY_NAMESPACE {
namespace {

// From this many candidates on, it pays to drop the excluded columns that lie within others.
constexpr size_t candidates_worth_reducing = 6;
// Up to here, insertion is quicker than a counting sort.
constexpr size_t few_to_sort = 8;
// Passing over this many columns with vectors costs as much as following one cell to its column.
constexpr size_t columns_per_cell = 2;
// With few enough rows for its candidates, a node looks at every subset of the rows instead of searching.
constexpr int most_subset_rows = 15;
constexpr size_t subsets_per_candidate = 128;
constexpr size_t candidates_worth_subsets = 4;
using Subsets = hn::CappedTag<uint16_t, 32>;

HWY_INLINE void pad(RowSet* end) {
  hn::StoreU(hn::Zero(Words()), Words(), end);
  hn::StoreU(hn::Zero(Words()), Words(), end + hn::Lanes(Words()));
}

// Whether one of a padded list has all of `rows`.
HWY_INLINE bool is_covered(RowSet rows, const RowSet* list, size_t count) {
  const Words tag;
  const auto wanted = hn::Set(tag, rows);
  for (size_t at = 0; at < count; at += 2 * hn::Lanes(tag)) {
    const auto first = hn::And(hn::LoadU(tag, list + at), wanted);
    const auto second = hn::And(hn::LoadU(tag, list + at + hn::Lanes(tag)), wanted);
    if (!hn::AllFalse(tag, hn::Or(hn::Eq(first, wanted), hn::Eq(second, wanted)))) return true;
  }
  return false;
}

// Writes what each column has of `rows`, if that is two rows or more but not all. Returns how many.
HWY_INLINE size_t restrict_to(RowSet rows, const RowSet* columns, size_t count, RowSet* out) {
  const Words tag;
  const auto kept_rows = hn::Set(tag, rows);
  size_t written = 0;
  for (size_t at = 0; at < count; at += hn::Lanes(tag)) {
    const auto part = hn::And(hn::LoadU(tag, columns + at), kept_rows);
    const auto but_first = hn::And(part, hn::Sub(part, hn::Set(tag, 1)));
    const auto useless = hn::Or(hn::Eq(but_first, hn::Zero(tag)), hn::Eq(part, kept_rows));
    const Packing useful(hn::AndNot(useless, hn::FirstN(tag, count - at)));
    useful.store(part, out + written);
    written += useful.count();
  }
  pad(out + written);
  return written;
}

// By number of rows, ascending.
HWY_INLINE void sort_by_size(const RowSet* sets, size_t count, int largest, RowSet* out) {
  if (count <= few_to_sort) {
    for (size_t next = 0; next < count; ++next) {
      size_t place = next;
      for (; place > 0 && std::popcount(out[place - 1]) > std::popcount(sets[next]); --place)
        out[place] = out[place - 1];
      out[place] = sets[next];
    }
    return;
  }
  std::array<uint32_t, word_bits + 2> starts{};
  for (size_t at = 0; at < count; ++at) ++starts[std::popcount(sets[at]) + 1];
  for (int size = 1; size < largest; ++size) starts[size + 1] += starts[size];
  for (size_t at = 0; at < count; ++at) out[starts[std::popcount(sets[at])]++] = sets[at];
}

// Drops the sets that meet `gone`, and returns how many are left.
template <class Test>
HWY_INLINE size_t drop(RowSet* sets, size_t count, const Test& gone) {
  size_t kept = 0;
  for (size_t at = 0; at < count; ++at) {
    checkpoint();
    const RowSet set = sets[at];
    sets[kept] = set;
    kept += gone(set) ? 0 : 1;
  }
  return kept;
}

// Lists of columns as they come from the table, where many are empty or have one row.
struct RawColumns {
  std::array<std::span<const RowSet>, 2> excluded;
  std::span<const RowSet> candidates;
};

class Search {
 public:
  Search(FewRows& space, Count min_support, Tally& tally)
      : space_(space), min_support_(min_support), tally_(tally) {}

  void run(const Table& table, uint32_t candidate) {
    const std::span<const uint32_t> rows = table.rows_with(candidate);
    RowSet* row_sets = space_.row_sets.make_room(table.columns.size());
    size_t cell_count = 0;
    for (const uint32_t row : rows) {
      cell_count += table.rows[row].end - table.rows[row].begin;
      __builtin_prefetch(table.cells.data() + table.rows[row].begin);
    }
    space_.cells_read += cell_count;
    const bool dense = cell_count * columns_per_cell > table.columns.size();
    RowSet* gathered = dense ? nullptr : space_.gathered.make_room(2 * cell_count);
    const size_t most_columns = std::min(2 * cell_count, table.columns.size());
    RowSet* columns = space_.columns.make_room(most_columns);
    fresh_ = space_.fresh.make_room(most_columns);
    sorted_ = space_.sorted.make_room(most_columns);

    RowSet all = 0;
    for (size_t at = 0; at < rows.size(); ++at) {
      const Table::Row& row = table.rows[rows[at]];
      const RowSet bit = RowSet{1} << at;
      weights_.set(at, row.weight);
      all |= bit;
#pragma GCC unroll 4
      for (const uint32_t column : table.cells_of(row)) row_sets[column] |= bit;
    }

    const std::span<RowSet> whole(row_sets, table.columns.size());
    const RawColumns raw = dense ? RawColumns{{whole.first(candidate), whole.subspan(table.candidate_count)},
                                              whole.subspan(candidate, table.candidate_count - candidate)}
                                 : gather(table, candidate, row_sets, gathered, cell_count);
    size_t excluded_count = 0;
    size_t candidate_count = 0;
    if (count_all_and_single_rows(all, raw)) {
      candidate_count = restrict_to(all, raw.candidates.data(), raw.candidates.size(), columns);
      for (const std::span<const RowSet> part : raw.excluded)
        if (candidate_count > 0)
          excluded_count +=
              restrict_to(all, part.data(), part.size(), columns + candidate_count + excluded_count);
    }
    if (dense) std::ranges::fill(whole, 0);
    extend(all, columns + candidate_count, excluded_count, columns, candidate_count, 0);
  }

 private:
  // Moves the columns out of `row_sets` by way of the cells, so that a column's later cells find it empty.
  static RawColumns gather(const Table& table, uint32_t candidate, RowSet* row_sets, RowSet* out,
                           size_t cell_count) {
    RowSet* excluded = out;
    RowSet* candidates = out + cell_count;
    for (const uint32_t index : table.rows_with(candidate)) {
      const Table::Row& row = table.rows[index];
      for (const uint32_t column : table.candidates_of(row)) {
        *excluded = *candidates = std::exchange(row_sets[column], 0);
        const size_t is_earlier = column < candidate ? 1 : 0;
        excluded += is_earlier;
        candidates += 1 - is_earlier;
      }
      for (const uint32_t column : table.excluded_of(row)) *excluded++ = std::exchange(row_sets[column], 0);
    }
    return {{std::span(out, excluded)}, {out + cell_count, candidates}};
  }

  // Most columns of sparse baskets have one row, so those are settled here and the search never sees them.
  // False if the branch is reached on another path.
  bool count_all_and_single_rows(RowSet all, const RawColumns& raw) {
    RowSet open = all;
    size_t covering = 0;
    for (const std::span<const RowSet> part : raw.excluded) {
      for (const RowSet column : part) {
        open &= ~column;
        covering += column == all ? 1 : 0;
      }
    }
    if (covering > 0) return false;
    tally_.add(weights_.support(all));
    for (; open != 0 && all != 1; open &= open - 1) {
      const RowSet row = open & (0 - open);
      RowSet common = all;
      for (const RowSet column : raw.candidates) common &= column | ((column & row) != 0 ? 0 : ~RowSet{0});
      const Count support = weights_.support(row);
      if (common == row && support >= min_support_) tally_.add(support);
    }
    return true;
  }

  // Keeps only the sets that lie within no other.
  size_t keep_maximal(RowSet* sets, size_t count, int largest) {
    sort_by_size(sets, count, largest, sorted_);
    size_t kept = 0;
    pad(sets);
    while (count > 0) {
      const RowSet set = sorted_[--count];
      if (is_covered(set, sets, kept)) continue;
      sets[kept++] = set;
      pad(sets + kept);
      checkpoint();
    }
    return kept;
  }

  // Writes the distinct sets, smallest first.
  size_t order_distinct(const RowSet* sets, size_t count, int largest, RowSet* out) {
    sort_by_size(sets, count, largest, sorted_);
    size_t kept = 0;
    size_t same_size = 0;
    for (size_t at = 0; at < count; ++at) {
      const RowSet set = sorted_[at];
      if (kept > 0 && std::popcount(set) != std::popcount(out[kept - 1])) same_size = kept;
      if (is_covered(set, out + same_size, kept - same_size)) continue;
      out[kept++] = set;
      pad(out + kept);
      checkpoint();
    }
    return kept;
  }

  // Leaves at each subset the AND of its supersets' entries.
  static void intersect_supersets(uint16_t* table, size_t size) {
    const Subsets tag;
    const size_t lanes = hn::Lanes(tag);
    size_t step = 1;
    for (; step < lanes && step < size; step *= 2) {
      const auto has_row =
          hn::VecFromMask(tag, hn::TestBit(hn::Iota(tag, 0), hn::Set(tag, static_cast<uint16_t>(step))));
      for (uint16_t* at = table; at < table + size; at += lanes)
        hn::StoreU(hn::And(hn::LoadU(tag, at), hn::Or(hn::LoadU(tag, at + step), has_row)), tag, at);
    }
    for (; step < size; step *= 2) {
      for (size_t at = 0; at < size; at = (at + lanes + step) & ~step)
        hn::StoreU(hn::And(hn::LoadU(tag, table + at), hn::LoadU(tag, table + at + step)), tag, table + at);
    }
  }

  // A subset of the rows is closed if it is the intersection of the candidates that have it, which are in
  // `fresh_`. An excluded column that has it spoils that intersection.
  void count_subsets(RowSet rows, std::span<const RowSet> excluded, size_t candidate_count) {
    std::array<RowSet, most_subset_rows> bits;
    size_t row_count = 0;
    subset_weights_.clear();
    for (; rows != 0; rows &= rows - 1) {
      bits[row_count] = rows & (0 - rows);
      subset_weights_.set(row_count, weights_.support(bits[row_count]));
      ++row_count;
    }
    const Subsets tag;
    const size_t size = size_t{1} << row_count;
    const size_t room = size + 2 * hn::MaxLanes(tag);
    if (space_.subsets.size() < room) space_.subsets.resize(room);
    uint16_t* table = space_.subsets.data();
    std::fill_n(table, room, UINT16_MAX);

    // Rows that are already the lowest bits need no gathering.
    const auto subsets_of = [&](const RowSet* sets, size_t count) HWY_ATTR {
      if (bits[row_count - 1] == size / 2) return std::span(sets, count);
      gather_bits(sets, count, {bits.data(), row_count}, sorted_);
      return std::span<const RowSet>(sorted_, count);
    };
#pragma GCC unroll 4
    for (const RowSet set : subsets_of(fresh_, candidate_count)) table[set] = static_cast<uint16_t>(set);
#pragma GCC unroll 4
    for (const RowSet set : subsets_of(excluded.data(), excluded.size())) table[set & (size - 1)] = 0;
    intersect_supersets(table, size);

    auto subsets = hn::Iota(tag, 0);
    for (size_t at = 0; at < size; at += hn::Lanes(tag)) {
      uint64_t closed = 0;
      hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, table + at), subsets),
                        reinterpret_cast<uint8_t*>(&closed));
      subsets = hn::Add(subsets, hn::Set(tag, static_cast<uint16_t>(hn::Lanes(tag))));
      for (; closed != 0; closed &= closed - 1) {
        const RowSet subset = at + std::countr_zero(closed);
        const Count support = subset_weights_.support(subset);
        if (std::popcount(subset) > 1 && support >= min_support_) tally_.add(support);
      }
    }
  }

  // Counts the closed itemsets whose rows are a proper part of `rows`.
  void extend(RowSet rows, const RowSet* excluded, size_t excluded_count, const RowSet* candidates,
              size_t candidate_count, size_t depth) {
    size_t count = restrict_to(rows, candidates, candidate_count, fresh_);
    if (min_support_ > 2)
      count = drop(fresh_, count, [&](RowSet set) HWY_ATTR { return weights_.support(set) < min_support_; });
    if (count == 0) return;
    tally_.keep_within_limit();
    const int largest = std::popcount(rows);
    if (count >= candidates_worth_subsets && largest <= most_subset_rows &&
        size_t{1} << largest <= subsets_per_candidate * count) {
      count_subsets(rows, {excluded, excluded_count}, count);
      return;
    }

    RowSet* columns = space_.levels[depth].make_room(excluded_count + count);
    size_t first = restrict_to(rows, excluded, excluded_count, columns);
    if (count >= candidates_worth_reducing) first = keep_maximal(columns, first, largest);
    count = drop(fresh_, count, [&](RowSet set) HWY_ATTR { return is_covered(set, columns, first); });
    const size_t end = first + order_distinct(fresh_, count, largest, columns + first);

    for (size_t at = first; at < end; ++at) {
      tally_.add(weights_.support(columns[at]));
      if (at + 1 < end && std::popcount(columns[at]) > 2)
        extend(columns[at], columns, at, columns + at + 1, end - at - 1, depth + 1);
    }
  }

  FewRows& space_;
  const Count min_support_;
  Tally& tally_;
  RowSet* fresh_ = nullptr;
  RowSet* sorted_ = nullptr;
  RowWeights weights_;
  RowWeights subset_weights_;
};

}  // namespace

void count_few_rows(FewRows& space, const Table& table, uint32_t candidate, Count min_support, Tally& tally) {
  Search(space, min_support, tally).run(table, candidate);
}

void clear_needless(const FewRowColumns& columns, Count min_support, WordList& space) {
  RowSet* kept = space.make_room(columns.excluded.size());
  size_t kept_count = 0;
  const auto is_needed = [&](RowSet& set) HWY_ATTR {
    checkpoint();
    if (columns.weights.support(set) < min_support || is_covered(set, kept, kept_count)) set = 0;
    return set != 0;
  };
  for (const uint32_t column : columns.excluded) {
    if (!is_needed(columns.row_sets[column])) continue;
    kept[kept_count++] = columns.row_sets[column];
    pad(kept + kept_count);
  }
  for (const uint32_t column : columns.candidates) is_needed(columns.row_sets[column]);
}

}  // namespace itemsets::closed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets::closed {

HWY_EXPORT(count_few_rows);
HWY_EXPORT(clear_needless);

void count_branch(FewRows& space, const Table& table, uint32_t candidate, Count min_support, Tally& tally) {
  HWY_DYNAMIC_DISPATCH(count_few_rows)(space, table, candidate, min_support, tally);
}

void clear_needless_columns(const FewRowColumns& columns, Count min_support, WordList& space) {
  HWY_DYNAMIC_DISPATCH(clear_needless)(columns, min_support, space);
}

}  // namespace itemsets::closed
#endif
