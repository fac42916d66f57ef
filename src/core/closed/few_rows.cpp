#include "core/closed/few_rows.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/closed/few_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/closed/gather_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace itemsets::closed::HWY_NAMESPACE {
namespace {

// From this many candidates on, it pays to drop the excluded columns that lie within others.
constexpr size_t candidates_worth_reducing = 6;
constexpr size_t few_to_sort = 8;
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
    written += hn::CompressStore(part, hn::AndNot(useless, hn::FirstN(tag, count - at)), tag, out + written);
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
    const RowSet set = sets[at];
    sets[kept] = set;
    kept += gone(set) ? 0 : 1;
  }
  return kept;
}

class Search {
 public:
  Search(FewRows& rows, Count min_support, Tally& tally)
      : rows_(rows),
        min_support_(min_support),
        tally_(tally),
        fresh_(rows.fresh.make_room(rows.column_count)),
        sorted_(rows.sorted.make_room(rows.column_count)) {}

  void run() {
    const RowSet* columns = rows_.columns.make_room(rows_.column_count);
    count_single_rows(columns);
    extend(rows_.all, columns, rows_.excluded_count, columns + rows_.excluded_count,
           rows_.column_count - rows_.excluded_count, 0);
  }

 private:
  // Most columns of sparse baskets have one row, so those are settled here and the search never sees them.
  void count_single_rows(const RowSet* columns) {
    RowSet open = rows_.all;
    for (size_t at = 0; at < rows_.excluded_count; ++at) open &= ~columns[at];
    for (; open != 0; open &= open - 1) {
      const RowSet row = open & (0 - open);
      RowSet common = rows_.all;
      for (size_t at = rows_.excluded_count; at < rows_.column_count; ++at)
        common &= (columns[at] & row) != 0 ? columns[at] : rows_.all;
      const Count support = rows_.weights.support(row);
      if (common == row && support >= min_support_) tally_.add(support);
    }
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
      subset_weights_.set(row_count, rows_.weights.support(bits[row_count]));
      ++row_count;
    }
    const Subsets tag;
    const size_t size = size_t{1} << row_count;
    const size_t room = size + 2 * hn::MaxLanes(tag);
    if (rows_.subsets.size() < room) rows_.subsets.resize(room);
    uint16_t* table = rows_.subsets.data();
    std::fill_n(table, room, UINT16_MAX);

    gather_bits(fresh_, candidate_count, {bits.data(), row_count}, sorted_);
    for (const RowSet set : std::span(sorted_, candidate_count)) table[set] = static_cast<uint16_t>(set);
    gather_bits(excluded.data(), excluded.size(), {bits.data(), row_count}, sorted_);
    for (const RowSet set : std::span(sorted_, excluded.size())) table[set] = 0;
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
      count =
          drop(fresh_, count, [&](RowSet set) HWY_ATTR { return rows_.weights.support(set) < min_support_; });
    if (count == 0) return;
    tally_.keep_within_limit();
    const int largest = std::popcount(rows);
    if (count >= candidates_worth_subsets && largest <= most_subset_rows &&
        size_t{1} << largest <= subsets_per_candidate * count) {
      count_subsets(rows, {excluded, excluded_count}, count);
      return;
    }

    RowSet* columns = rows_.levels[depth].make_room(excluded_count + count);
    size_t first = restrict_to(rows, excluded, excluded_count, columns);
    if (count >= candidates_worth_reducing) first = keep_maximal(columns, first, largest);
    count = drop(fresh_, count, [&](RowSet set) HWY_ATTR { return is_covered(set, columns, first); });
    const size_t end = first + order_distinct(fresh_, count, largest, columns + first);

    for (size_t at = first; at < end; ++at) {
      tally_.add(rows_.weights.support(columns[at]));
      if (at + 1 < end && std::popcount(columns[at]) > 2)
        extend(columns[at], columns, at, columns + at + 1, end - at - 1, depth + 1);
    }
  }

  FewRows& rows_;
  const Count min_support_;
  Tally& tally_;
  RowSet* fresh_;
  RowSet* sorted_;
  RowWeights subset_weights_;
};

}  // namespace

void count_few_rows(FewRows& rows, Count min_support, Tally& tally) {
  Search(rows, min_support, tally).run();
}

void clear_needless(FewRows& rows, std::span<RowSet> row_sets, std::span<const uint32_t> excluded,
                    std::span<const uint32_t> candidates, Count min_support) {
  RowSet* kept = rows.fresh.make_room(excluded.size());
  size_t kept_count = 0;
  const auto is_needed = [&](RowSet& set) HWY_ATTR {
    checkpoint();
    if (rows.weights.support(set) < min_support || is_covered(set, kept, kept_count)) set = 0;
    return set != 0;
  };
  for (const uint32_t column : excluded) {
    if (!is_needed(row_sets[column])) continue;
    kept[kept_count++] = row_sets[column];
    pad(kept + kept_count);
  }
  for (const uint32_t column : candidates) is_needed(row_sets[column]);
}

}  // namespace itemsets::closed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets::closed {

HWY_EXPORT(count_few_rows);
HWY_EXPORT(clear_needless);

void count_extensions(FewRows& rows, Count min_support, Tally& tally) {
  HWY_DYNAMIC_DISPATCH(count_few_rows)(rows, min_support, tally);
}

void clear_needless_columns(FewRows& rows, std::span<RowSet> row_sets, std::span<const uint32_t> excluded,
                            std::span<const uint32_t> candidates, Count min_support) {
  HWY_DYNAMIC_DISPATCH(clear_needless)(rows, row_sets, excluded, candidates, min_support);
}

}  // namespace itemsets::closed
#endif
