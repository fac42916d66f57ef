// A witness is a part of a window that alone has too many closed itemsets to count. It outlasts many slides.
#pragma once

#include "core/baskets/value.hpp"

namespace itemsets::closed {

// An itemset that is closed among some baskets stays closed, with no less support, when others join them. So
// if some segments alone pass the limit, so does every window that has them.
class Witness {
 public:
  // False if it cannot tell. The minimum and the limit stay the same until forget().
  bool shows_too_many(const Value& value, Count basket_count, Count min_support, uint64_t limit);

  // About how many closed itemsets the next window will have. This only steers the effort.
  void expect(double closed_itemsets) { expected_ = closed_itemsets; }
  void forget();

  uint64_t counts() const { return counts_; }

 private:
  bool is_within(const Value& value) const;

  Vector<uint64_t> fingerprints_;  // of the segments; ascending
  double expected_ = 0;
  unsigned windows_to_skip_ = 0;
  uint64_t counts_ = 0;
};

}  // namespace itemsets::closed
