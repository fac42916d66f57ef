#pragma once

#include <algorithm>
#include <utility>

#include "core/baskets/utility.hpp"

namespace itemsets {

// What the bundles chosen so far have taken of some lines. Each mark is 0 or 1, by line.
struct SpentLines {
  const Utility* utilities;
  uint8_t* spent;
  uint8_t* counted;  // in the own_utility of a bundle

  // The next bundle takes its lines of one basket: it spends them unless one is spent, and adds those that
  // no bundle has counted to `own_utility`. Returns the utility of them all.
  Utility take(const auto& lines, Utility& own_utility) const {
    const bool is_fresh = std::ranges::none_of(lines, [&](size_t line) { return spent[line] != 0; });
    Utility utility = 0;
    for (const size_t line : lines) {
      utility += utilities[line];
      if (std::exchange(counted[line], 1) == 0) own_utility += utilities[line];
      if (is_fresh) spent[line] = 1;
    }
    return utility;
  }
};

}  // namespace itemsets
