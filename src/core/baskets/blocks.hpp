// A loop over one short basket spends its time on the mispredicted branch that ends it. So work on lines is
// done for a block of baskets at once, in one loop.
#pragma once

#include <algorithm>
#include <span>

#include "core/runtime/memory.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

// Some consecutive baskets: where the lines of each begin, and where the last one's end.
using BasketStarts = std::span<const uint32_t>;

inline constexpr uint32_t block_lines = 1024;

// Calls visit(block) for runs of baskets that have at most block_lines together, or else are one basket.
template <class Visit>
void for_each_block(BasketStarts starts, const Visit& visit) {
  while (starts.size() > 1) {
    checkpoint();
    size_t end = 2;
    while (end < starts.size() && starts[end] - starts[0] <= block_lines) ++end;
    visit(starts.first(end));
    starts = starts.subspan(end - 1);
  }
}

// Tells the lines of a block apart: 0 for the first of a basket, and -1 for the rest. No basket is empty.
class Continuations {
 public:
  const int8_t* of(BasketStarts block) {
    flags_.assign(block.back() - block.front() + 1, -1);
    int8_t* __restrict flags = flags_.data();
    const uint32_t first = block.front();
    for (const uint32_t start : block) flags[start - first] = 0;
    return flags;
  }

 private:
  Vector<int8_t> flags_;
};

}  // namespace itemsets
