#pragma once

#include "core/runtime/error.hpp"
#include "core/topk/allowance.hpp"

namespace itemsets {

// One search of one window, as every algorithm sees it.
struct Task {
  const Window& window;
  const Goal& goal;
  uint32_t min_size;
  uint32_t max_size;
  std::span<const Rank> required;  // ascending; they all occur
  Leaderboard& board;
  Allowance* allowance = nullptr;   // none means no limit
  uint32_t least_size_charged = 0;  // the engine's work on smaller itemsets is free
};

// Searches recurse, on stacks that nothing else checks.
inline void check_depth(size_t depth) {
  constexpr size_t max_depth = 2000;
  if (depth > max_depth)
    throw Error(ErrorKind::too_deep, "the search for itemsets went more than 2000 items deep",
                "Give max_size, or leave out the largest baskets with itemsets.limit_basket_size().");
}

}  // namespace itemsets
