// Itemsets that occur in exactly the same baskets. There may be 2^1000 of them, so they are listed
// lazily, best first.
#pragma once

#include <compare>

#include "core/baskets/batch.hpp"

namespace itemsets {

// Result order, short of comparing the items. Less is better.
struct Score {
  Utility utility;
  uint32_t size;

  bool operator==(const Score&) const = default;
  std::strong_ordering operator<=>(const Score& other) const {
    return utility != other.utility ? other.utility <=> utility : size <=> other.size;
  }
};

struct Option {
  ItemId item;
  Utility utility;
};

// The base together with any `min_options` to `max_options` of the options.
struct Family {
  Vector<ItemId> base;
  Utility base_utility = 0;
  Count support = 0;
  Vector<Option> options;  // best first: by utility, then by name
  uint32_t min_options = 0;
  uint32_t max_options = 0;

  Score best_score() const;
};

// Every member of a family but the best derives from exactly one better member. Taking from a heap and
// putting back what derives from the member taken therefore lists them in order.
class MemberTree {
 public:
  static constexpr uint32_t none = UINT32_MAX;

  // It has the first `moving` options, the one at `position`, and those that `fixed` has from its own
  // `position` on. It has no option at all if `position` is none.
  struct Member {
    const Family* family;
    Score score;
    uint32_t moving;
    uint32_t position;
    uint32_t fixed;
    int growth;  // while no option has moved: -1 or 1 if it derives from a larger or smaller member
  };

  const Member& operator[](uint32_t index) const { return members_[index]; }
  uint32_t size() const { return members_.size(); }
  void clear() { members_.clear(); }

  // Each appends members.
  void add_best(const Family& family);
  void add_derived(uint32_t index);

  // Ascending, provided that the base is.
  Vector<ItemId> items_of(uint32_t index) const;

 private:
  void add_leading(const Family& family, uint32_t count, Utility utility, int growth);

  Vector<Member> members_;
};

}  // namespace itemsets
