// One batch of a window, with its share of each item's iList.
#pragma once

#include "core/baskets/batch.hpp"

namespace itemsets {

// An item's place in the window's order, from the highest TWU down. Lines lie in that order, so what the
// literature calls an item's remaining utility is that of the lines before it.
using Rank = ItemId;

// The first few ranks, which turn up in baskets with everything. Itemsets of one item and staples are bounded
// apart from the rest.
inline constexpr Rank staple_ranks = 8;

// Lines may be read this far past their end.
inline constexpr uint32_t line_padding = 16;

// An iList entry: the item is at `line`, in the basket whose lines begin at `first_line`.
struct Occurrence {
  uint32_t first_line;
  uint32_t line;
  uint32_t reach;  // its share of ItemSums::reach, rounded up to the batch's reach_shift bits
};

struct ItemSums {
  Utility utility = 0;
  Utility twu = 0;  // of positive utilities
  // No itemset of this item and earlier ones has more utility than `reach`, or less than minus `losses`.
  Utility reach = 0;
  Utility losses = 0;
  Utility staple_reach = 0;  // with staples alone
  Count support = 0;

  void add(const ItemSums& other, int sign) {
    utility += sign * other.utility;
    twu += sign * other.twu;
    reach += sign * other.reach;
    losses += sign * other.losses;
    staple_reach += sign * other.staple_reach;
    support += sign * other.support;
  }
};

struct WindowBatch {
  struct Item {
    ItemSums sums;
    Rank rank;
    uint32_t end;  // of its occurrences
  };

  // Takes the support and TWU of each item. Ranks are still to be given.
  WindowBatch(Batch batch, int decimals, uint64_t source);

  // Puts the lines in the order of the items' ranks, and lists and sums each item's occurrences. Until then
  // lines name their item by its place in `items`.
  void index(size_t rank_count, uint32_t max_size);
  // Undoes that naming, so that the items can be given new ranks.
  void unindex(size_t rank_count);

  std::span<const Occurrence> occurrences_of(const Item& item) const {
    return {occurrences.data() + item.end - item.sums.support, item.sums.support};
  }
  uint32_t end_of_basket(Occurrence occurrence) const;
  size_t line_count() const { return utilities.size(); }

  uint64_t fingerprint;
  bool departed = false;
  int reach_shift = 0;
  Names keys;
  Names item_names;  // until the window has numbered them
  Vector<Item> items;
  Vector<uint32_t> starts;
  Vector<Rank> ranks;  // padded
  Vector<Utility> utilities;
  Vector<Occurrence> occurrences;

 private:
  // A large batch is worked on in parts, one for each thread, each with its own copy of the items' sums.
  struct Part {
    std::span<const uint32_t> starts;
    std::span<Item> items;
  };

  size_t part_count() const { return std::max<size_t>(part_items_.size(), 1); }
  Part part(size_t index);
  void add_up_parts();
  Utility weigh(const Part& part) const;
  template <class ReachOf>
  void list_occurrences(const Part& part, const uint32_t* places, const ReachOf& reach_of);
  void count_losses(const Part& part, const uint32_t* places) const;
  Vector<uint32_t> places_by_rank(size_t rank_count) const;

  Vector<Vector<Item>> part_items_;  // until the batch is indexed; empty for one part
  bool has_losses_ = false;
};

}  // namespace itemsets
