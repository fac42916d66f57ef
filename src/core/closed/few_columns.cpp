#include "core/closed/few_columns.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/closed/few_columns.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/closed/words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace itemsets::closed::HWY_NAMESPACE {
namespace {

using Rows = FewColumns::Rows;

// The commonest candidates of a node are not searched one by one. Their combinations are the corners of a
// cube, each with the support and the common columns of its rows, and folding the cube along one candidate
// after another visits them all without looking at a row again. A block holds the corners that differ only
// in the first three candidates.
constexpr int block_dimensions = 3;
constexpr size_t block_corners = 1 << block_dimensions;
// The largest cube, of a megabyte, stays in a core's own cache.
constexpr int max_dimensions = 16;
// The cube may have this many doublings more corners than the node has rows.
constexpr int spare_dimensions = 3;

struct Block {
  std::array<ColumnSet, block_corners> common;
  std::array<Count, block_corners> support;
  std::array<Count, block_corners> alignment;
};

using Counts = hn::CappedTag<Count, block_corners>;

// For a row with these of the first three candidates: all ones at the corners that it does not reach.
constexpr auto unreached = [] {
  std::array<Block, block_corners> blocks{};
  for (size_t held = 0; held < block_corners; ++held) {
    for (size_t corner = 0; corner < block_corners; ++corner) {
      blocks[held].common[corner] = (corner & ~held) != 0 ? ~ColumnSet{0} : 0;
      blocks[held].support[corner] = (corner & ~held) != 0 ? ~Count{0} : 0;
    }
  }
  return blocks;
}();

HWY_INLINE void absorb(Block& into, const Block& from) {
  for (size_t at = 0; at < block_corners; at += hn::Lanes(Words()))
    hn::StoreU(hn::And(hn::LoadU(Words(), &into.common[at]), hn::LoadU(Words(), &from.common[at])), Words(),
               &into.common[at]);
  for (size_t at = 0; at < block_corners; at += hn::Lanes(Counts()))
    hn::StoreU(hn::Add(hn::LoadU(Counts(), &into.support[at]), hn::LoadU(Counts(), &from.support[at])),
               Counts(), &into.support[at]);
}

HWY_INLINE void absorb_row(Block& into, const Block& beyond, ColumnSet columns, Count weight) {
  for (size_t at = 0; at < block_corners; at += hn::Lanes(Words())) {
    const auto row = hn::Or(hn::Set(Words(), columns), hn::LoadU(Words(), &beyond.common[at]));
    hn::StoreU(hn::And(hn::LoadU(Words(), &into.common[at]), row), Words(), &into.common[at]);
  }
  for (size_t at = 0; at < block_corners; at += hn::Lanes(Counts())) {
    const auto row = hn::AndNot(hn::LoadU(Counts(), &beyond.support[at]), hn::Set(Counts(), weight));
    hn::StoreU(hn::Add(hn::LoadU(Counts(), &into.support[at]), row), Counts(), &into.support[at]);
  }
}

struct Candidate {
  ColumnSet column;
  ColumnSet common;  // to all its rows
  Count support;
};

class Search {
 public:
  Search(FewColumns& space, Count min_support, Tally& tally)
      : space_(space), min_support_(min_support), tally_(tally) {}

  // Counts the closed itemsets that add candidates to the one whose rows are at this depth.
  void extend(size_t depth, ColumnSet candidates, ColumnSet excluded) {
    tally_.keep_within_limit();
    Rows& rows = space_.levels[depth];
    std::array<Candidate, word_bits> live;  // commonest first
    int live_count = 0;
    ColumnSet later = 0;
    hn::StoreU(hn::Zero(Words()), Words(), &rows.columns[rows.count]);
    for (; candidates != 0; candidates &= candidates - 1) {
      checkpoint();
      const Candidate candidate = measure(rows, candidates & (0 - candidates));
      if (candidate.support < min_support_ || (candidate.common & excluded) != 0) continue;
      int place = live_count++;
      for (; place > 0 && live[place - 1].support < candidate.support; --place) live[place] = live[place - 1];
      live[place] = candidate;
      later |= candidate.column;
    }

    const int dimensions = std::min(
        {live_count, max_dimensions, static_cast<int>(std::bit_width(rows.count)) + spare_dimensions});
    for (int at = live_count - 1; at >= dimensions; --at) {
      const Candidate& candidate = live[at];
      later &= ~candidate.column;
      if ((candidate.common & excluded) == 0) {
        tally_.add(candidate.support);
        if (const ColumnSet open = later & ~candidate.common; open != 0) {
          select(rows, candidate.column, open, space_.levels[depth + 1]);
          extend(depth + 1, open, excluded);
        }
      }
      excluded |= candidate.column;
    }
    if (dimensions == 1) {
      if ((live[0].common & excluded) == 0) tally_.add(live[0].support);
    } else if (dimensions > 1) {
      count_in_cube(rows, {live.data(), static_cast<size_t>(dimensions)}, excluded);
    }
  }

 private:
  static HWY_INLINE Candidate measure(const Rows& rows, ColumnSet column) {
    const Words tag;
    const auto bit = hn::Set(tag, column);
    auto support = hn::Zero(tag);
    auto missing = hn::Zero(tag);
    for (size_t at = 0; at < rows.count; at += hn::Lanes(tag)) {
      const auto columns = hn::LoadU(tag, &rows.columns[at]);
      const auto holds = hn::VecFromMask(tag, hn::TestBit(columns, bit));
      support = hn::Add(support, hn::And(holds, hn::LoadU(tag, &rows.weights[at])));
      missing = hn::Or(missing, hn::AndNot(columns, holds));
    }
    std::array<ColumnSet, block_corners> lanes;
    hn::StoreU(missing, tag, lanes.data());
    ColumnSet common = ~ColumnSet{0};
    for (size_t lane = 0; lane < hn::Lanes(tag); ++lane) common &= ~lanes[lane];
    return {column, common, static_cast<Count>(hn::GetLane(hn::SumOfLanes(tag, support)))};
  }

  // Takes the rows that have the column and some open candidate, and merges those with the same candidates.
  void select(const Rows& rows, ColumnSet column, ColumnSet open, Rows& out) {
    const Words tag;
    out.make_room(rows.count);
    ColumnSet* columns = out.columns.data();
    uint64_t* weights = out.weights.data();
    size_t count = 0;
    for (size_t at = 0; at < rows.count; at += hn::Lanes(tag)) {
      const auto held = hn::LoadU(tag, &rows.columns[at]);
      const auto wanted = hn::AndNot(hn::Eq(hn::And(held, hn::Set(tag, open)), hn::Zero(tag)),
                                     hn::TestBit(held, hn::Set(tag, column)));
      const Packing packing(wanted);
      packing.store(held, columns + count);
      packing.store(hn::LoadU(tag, &rows.weights[at]), weights + count);
      count += packing.count();
    }

    // A slot remembers only its last row: a repeat that is missed costs a little time and nothing else.
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const int slot_bits = static_cast<int>(std::bit_width(count)) + 1;
    space_.slots.assign(size_t{1} << slot_bits, 0);
    uint32_t* slots = space_.slots.data();
    uint32_t kept = 0;
    for (size_t at = 0; at < count; ++at) {
      const ColumnSet held = columns[at];
      const uint64_t weight = weights[at];
      uint32_t& slot = slots[((held & open) * golden_ratio) >> (word_bits - slot_bits)];
      columns[kept] = held;
      weights[kept] = 0;
      const uint32_t place = ((columns[slot] ^ held) & open) == 0 ? slot : kept;
      columns[place] &= held;
      weights[place] += weight;
      slot = place;
      kept += place == kept ? 1 : 0;
    }
    out.count = kept;
  }

  void count_in_cube(const Rows& rows, std::span<const Candidate> candidates, ColumnSet excluded) {
    axes_.fill(0);
    for (size_t at = 0; at < candidates.size(); ++at) axes_[at] = candidates[at].column;
    for (size_t corner = 0; corner < block_corners; ++corner)
      corner_columns_[corner] =
          (corner & 1) * axes_[0] | (corner >> 1 & 1) * axes_[1] | (corner >> 2) * axes_[2];

    const int folds = std::max(static_cast<int>(candidates.size()) - block_dimensions, 0);
    Block* cube = empty_cube(size_t{1} << folds);
    uint64_t* corners = space_.corners.make_room(rows.count);
    gather_bits(rows.columns.data(), rows.count, {axes_.data(), candidates.size()}, corners);
    for (size_t at = 0; at < rows.count; ++at)
      absorb_row(cube[corners[at] / block_corners], unreached[corners[at] % block_corners], rows.columns[at],
                 static_cast<Count>(rows.weights[at]));
    // The very first corner is the node itself, which has been counted.
    fold(cube, folds, excluded | corner_columns_.back(), 1);
  }

  Block* empty_cube(size_t blocks) {
    const size_t words = (blocks + 1) * sizeof(Block) / sizeof(uint64_t);
    if (space_.cube.size() < words) space_.cube.resize(words);
    void* start = space_.cube.data();
    size_t bytes = words * sizeof(uint64_t);
    auto* cube = static_cast<Block*>(std::align(sizeof(Block::common), blocks * sizeof(Block), start, bytes));
    for (size_t at = 0; at < blocks; ++at) {
      cube[at].common.fill(~ColumnSet{0});
      cube[at].support.fill(0);
    }
    return cube;
  }

  // A corner is closed if, of the `watched` columns, its rows share just its own.
  void fold(Block* cube, int folds, ColumnSet watched, size_t first_corner) {
    while (folds-- > 0) {
      const size_t half = size_t{1} << folds;
      Block* upper = cube + half;
      Count support = 0;
      ColumnSet common = ~ColumnSet{0};
      for (size_t at = 0; at < half; ++at) {
        absorb(cube[at], upper[at]);
        support += upper[at].support[0];
        common &= upper[at].common[0];
      }
      if (support >= min_support_ && (common & watched & ~corner_columns_.back()) == 0)
        fold(upper, folds, watched, 0);
      watched |= axes_[block_dimensions + folds];
    }
    count_corners(cube[0], watched, first_corner);
  }

  HWY_INLINE void count_corners(const Block& block, ColumnSet watched, size_t first_corner) {
    for (size_t corner = first_corner; corner < block_corners; ++corner)
      if (block.support[corner] >= min_support_ &&
          (block.common[corner] & watched) == corner_columns_[corner])
        tally_.add(block.support[corner]);
  }

  FewColumns& space_;
  const Count min_support_;
  Tally& tally_;
  std::array<ColumnSet, max_dimensions> axes_{};
  std::array<ColumnSet, block_corners> corner_columns_{};
};

}  // namespace

void count_few_columns(FewColumns& columns, Count min_support, Tally& tally) {
  Search(columns, min_support, tally).extend(0, columns.candidates, columns.excluded);
}

}  // namespace itemsets::closed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets::closed {

bool FewColumns::load(const Table& table, Count min_support) {
  if (table.candidate_count > word_bits) return false;
  // Merging rows has left many excluded columns too rare to matter.
  per_column.assign(table.columns.size(), 0);
  for (const Table::Row& row : table.rows) {
    checkpoint();
    for (const uint32_t column : table.excluded_of(row)) per_column[column] += row.weight;
  }
  candidates = excluded = 0;
  size_t used = 0;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const bool is_candidate = column < table.candidate_count;
    const bool matters = is_candidate || per_column[column] >= min_support;
    if (matters && used == word_bits) return false;
    per_column[column] = matters ? ColumnSet{1} << used++ : 0;
    (is_candidate ? candidates : excluded) |= per_column[column];
  }

  Rows& rows = levels[0];
  rows.count = table.rows.size();
  rows.make_room(rows.count);
  for (size_t at = 0; at < rows.count; ++at) {
    checkpoint(at);
    ColumnSet held = 0;
    for (const uint32_t column : table.cells_of(table.rows[at])) held |= per_column[column];
    rows.columns[at] = held;
    rows.weights[at] = table.rows[at].weight;
  }
  return true;
}

HWY_EXPORT(count_few_columns);

void count_extensions(FewColumns& columns, Count min_support, Tally& tally) {
  HWY_DYNAMIC_DISPATCH(count_few_columns)(columns, min_support, tally);
}

}  // namespace itemsets::closed
#endif
