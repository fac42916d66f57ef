#pragma once

#include "core/topk/task.hpp"

namespace itemsets {

// The baskets that may hold an itemset that places with no more than some support, and each item's list of
// them. They are numbered from the highest gain down, where a gain is a sum of positive utilities.
class BasketLists {
 public:
  struct Basket {
    std::span<const Rank> ranks;
    const Utility* utilities;
    Utility gain;
  };

  // What an item gains in some baskets.
  struct ItemGain {
    Count support = 0;
    Utility excess = 0;  // over the unit
    Utility largest_excess = 0;

    void add(Utility own_excess) {
      ++support;
      excess += own_excess;
      largest_excess = std::max(largest_excess, own_excess);
    }
    // In any `count` of them.
    Utility excess_in(Count count) const {
      return static_cast<Utility>(std::min<__int128>(excess, __int128{largest_excess} * count));
    }
  };

  BasketLists(const Task& task, Count most_support);

  const Basket& operator[](uint32_t number) const { return baskets_[number]; }
  uint32_t size() const { return baskets_.size(); }
  size_t item_count() const { return starts_.size() - 2; }

  // Ascending.
  std::span<const uint32_t> numbers_of(Rank rank) const {
    return std::span(numbers_).subspan(starts_[rank], starts_[rank + 1] - starts_[rank]);
  }
  const Utility* utilities_of(Rank rank) const { return utilities_.data() + starts_[rank]; }

  // A line gains at most the unit and its own excess. Where lines are counted few have any excess, and
  // bounds come from counting bits. Otherwise the unit is zero.
  Utility unit() const { return unit_; }
  Utility excess_of(Utility utility) const { return std::max<Utility>(utility - unit_, 0); }
  Utility gain_in(Count count, const ItemGain& item) const {
    return unit_ * std::min(count, item.support) + item.excess_in(count);
  }

 private:
  void collect(const Task& task);
  void choose_unit();
  void drop_hopeless(size_t item_count, Count most_support, Utility threshold);
  void list(size_t item_count);
  // Calls visit(rank, utility) for the lines of the baskets that gain.
  template <class Visit>
  void for_each_line(const Visit& visit) const;

  Vector<Basket> baskets_;
  Utility unit_ = 0;
  Vector<size_t> starts_;
  Vector<uint32_t> numbers_;
  Vector<Utility> utilities_;
};

}  // namespace itemsets
