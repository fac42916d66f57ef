#pragma once

#include "core/topk/by_basket/basket_lists.hpp"

namespace itemsets {

// Turns a choice of baskets into itemsets, with their exact utilities.
class CommonItems {
 public:
  CommonItems(const Task& task, const BasketLists& lists, Count most_support, Allowance::Meter& meter)
      : task_(task), lists_(lists), most_support_(most_support), meter_(meter) {}

  // Offers the itemsets that these baskets hold, and no other basket that gains, if their support is in
  // range. For closed itemsets, `only_whole` keeps to those that lack none of the gaining items.
  void offer(std::span<const uint32_t> baskets, bool only_whole = false);

 private:
  // Another basket, which holds enough of the common items to hold an itemset that places.
  struct Rival {
    const Utility* cells;  // by column
    bool is_barred;        // what it holds is offered elsewhere
  };

  // From here on the `item` of an option, or of a family's base, is a column: a place in `common_`.
  using Options = Vector<Option>;

  void intersect(std::span<const uint32_t> baskets);
  Vector<Rival> find_rivals(std::span<const uint32_t> baskets, Utility threshold);
  void charge_losses(Options items, Count support, Vector<Rival> rivals, size_t depth);
  void offer_subsets(const Options& items, Count support, const Vector<Rival>& rivals);
  void avoid_rivals(Family family, Vector<Rival> rivals, size_t depth);
  bool may_place(Family& family) const;
  void keep_close_rivals(Vector<Rival>& rivals, Utility base_utility, const Options& items) const;

  const Task& task_;
  const BasketLists& lists_;
  const Count most_support_;
  Allowance::Meter& meter_;

  Vector<Option> common_;    // by rank, with the utility in the chosen baskets
  Vector<Utility> gains_;    // by rank; all zero between calls
  Vector<uint8_t> is_seen_;  // by basket; likewise
  Vector<Utility> cells_;
};

}  // namespace itemsets
