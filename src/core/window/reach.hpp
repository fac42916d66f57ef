#pragma once

#include <algorithm>

#include "core/baskets/utility.hpp"

namespace itemsets {

// The most that some of a basket's lines can add to an itemset's utility.
template <class Amount>
class BasicReach {
 public:
  void add(Amount utility) {
    gains_ += std::max<Amount>(utility, 0);
    second_ = std::max(second_, std::min(best_, utility));
    best_ = std::max(best_, utility);
  }

  // Starts anew if the mask is 0, and not if it is -1. Unlike a branch, it cannot be mispredicted.
  void keep(Amount mask) {
    gains_ &= mask;
    best_ &= mask;
    second_ &= mask;
  }

  // With any number of the lines.
  Amount gains() const { return gains_; }

  // With at most `count` of them.
  Amount of(uint32_t count) const {
    if (count == 0) return 0;
    const __int128 capped = best_ + static_cast<__int128>(second_) * (count - 1);
    return capped < gains_ ? static_cast<Amount>(capped) : gains_;
  }

 private:
  Amount gains_ = 0;
  Amount best_ = 0;
  Amount second_ = 0;
};

using Reach = BasicReach<Utility>;

// Calls body(reach_of), where reach_of(reach) is reach.of(count). If the count cannot bind, as is usual, the
// body is compiled without the work of finding the best lines.
template <class Body>
void with_reach_of(uint32_t count, size_t most_lines, const Body& body) {
  if (count >= most_lines) {
    body([](const Reach& reach) { return reach.gains(); });
  } else {
    body([count](const Reach& reach) { return reach.of(count); });
  }
}

}  // namespace itemsets
