#pragma once

#include <cstddef>

namespace itemsets {

// Bitmaps are made of uint64_t.
inline constexpr size_t word_bits = 64;

}  // namespace itemsets
