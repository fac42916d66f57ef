#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace itemsets {

inline uint64_t hash_bytes(const void* bytes, size_t size, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

// std::hash leaves integers as they are, which crowds a power-of-two table.
struct WordHash {
  size_t operator()(uint64_t word) const { return XXH3_64bits(&word, sizeof word); }
};

struct TextHash {
  size_t operator()(std::string_view text) const { return XXH3_64bits(text.data(), text.size()); }
};

}  // namespace itemsets
