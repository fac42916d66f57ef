#pragma once

#include "core/window/window.hpp"

namespace itemsets {

// Reads the baskets of an itemset's rarest item. Among long baskets a search asks about many itemsets of one
// such item, and then those baskets become a bitmap for each item.
class ClosureCheck {
 public:
  // Whether no further item is in every basket that holds the itemset, which occurs and is not empty. The
  // caller knows of `support` such baskets, and may vouch for the ranks below `first_unchecked`.
  bool is_closed(const Window& window, std::span<const Rank> itemset, Count support,
                 Rank first_unchecked = 0);
  // Once the window has changed.
  void forget() { rarest_.reset(); }

 private:
  bool by_baskets(const Window& window, std::span<const Rank> itemset, Count support, Rank first_unchecked);
  bool by_bitmaps(std::span<const Rank> itemset);
  void make_bitmaps(const Window& window, Rank rarest);
  std::span<const uint64_t> bitmap_of(Rank rank) const {
    return std::span(bitmaps_).subspan(rank * width_, width_);
  }

  std::optional<Rank> rarest_;             // in the last check
  size_t baskets_read_ = 0;                // since that changed
  size_t width_ = 0;                       // of a bitmap, in words
  Vector<std::span<const Rank>> baskets_;  // one for each bit; none without bitmaps
  Vector<uint64_t> bitmaps_;
  Vector<uint64_t> holders_;
};

}  // namespace itemsets
