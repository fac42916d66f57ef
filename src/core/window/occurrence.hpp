// Where an item occurs among some baskets.
#pragma once

#include <bit>
#include <numeric>

#include "core/baskets/batch.hpp"
#include "core/baskets/wire.hpp"

namespace itemsets {

// An item's place in the window's order, from the highest TWU down. Lines lie in that order, so what the
// literature calls an item's remaining utility is that of the lines before it.
using Rank = ItemId;

inline Vector<Rank> ranks_below(size_t count) {
  Vector<Rank> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

// The first few ranks, which turn up in baskets with everything. Itemsets of one item and staples are bounded
// apart from the rest.
inline constexpr Rank staple_ranks = 8;

// The first 64 ranks that a basket holds, as bits.
using Signature = uint64_t;
inline constexpr Rank signature_ranks = 64;

inline Signature signature_of(std::span<const Rank> ranks) {
  Signature signature = 0;
  for (const Rank rank : ranks) signature |= Signature{rank < signature_ranks} << rank % signature_ranks;
  return signature;
}

// An iList entry: the item is at `line`, in the basket whose lines begin at `first_line`.
struct Occurrence {
  uint32_t first_line;
  uint32_t line;
  uint32_t reach;  // the most that the basket gives to an itemset that ends here; see LineStore

  uint32_t lines_before() const { return line - first_line; }
};

// The lines of some baskets, end to end, and ascending within each.
struct LineStore {
  Vector<Rank> ranks;  // with line_padding more
  Vector<Utility> utilities;
  int reach_shift = 0;  // an occurrence has its reach rounded up to a multiple of 2^reach_shift

  size_t line_count() const { return utilities.size(); }

  void make_room_for_reach(Utility highest) {
    reach_shift = std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(highest))) - 31, 0);
  }
  uint32_t packed(Utility reach) const { return (reach + (Utility{1} << reach_shift) - 1) >> reach_shift; }
  Utility reach_of(Occurrence occurrence) const { return Utility{occurrence.reach} << reach_shift; }
};

// Some of an item's occurrences, all in one store.
struct Run {
  const LineStore* lines;
  std::span<const Occurrence> occurrences;
};

}  // namespace itemsets
