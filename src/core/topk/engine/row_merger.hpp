#pragma once

#include <algorithm>
#include <bit>

#include "core/runtime/memory.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

// Numbers the words of a dense table's rows from zero, giving equal words one number. It forgets a word whose
// slot another takes, and the table then has that row twice, which costs only a little time. In return it
// needs no probing, no clearing and no branch.
class RowMerger {
 public:
  // Sets the number of each word, and returns how many numbers it used.
  template <class WordAt>
  uint32_t number(size_t count, const WordAt& word_at) {
    constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    // Four slots or more to a word keep collisions rare, until the slots would outgrow the cache.
    constexpr int spare_bits = 2;
    constexpr int most_bits = 20;
    const int bits = std::min(static_cast<int>(std::bit_width(count)) + spare_bits, most_bits);
    if (slots_.size() < size_t{1} << bits) slots_.resize(size_t{1} << bits, 0);
    if (words_.size() <= count) words_.resize(count + 1, 0);
    uint32_t* __restrict slots = slots_.data();
    uint64_t* __restrict words = words_.data();
    uint32_t* __restrict numbers = make_room(numbers_, count);
    uint32_t used = 0;
    for_each_step(count, [&](size_t at) {
      const uint64_t word = word_at(at);
      uint32_t& slot = slots[(word ^ word >> 32) * golden_ratio >> (64 - bits)];
      const uint32_t known =
          -(static_cast<uint32_t>(words[slot] == word) & static_cast<uint32_t>(slot < used));
      numbers[at] = slot = (slot & known) | (used & ~known);
      words[used] = word;
      used += known + 1;
    });
    return used;
  }

  const uint32_t* numbers() const { return numbers_.data(); }
  uint64_t word_of(uint32_t number) const { return words_[number]; }

 private:
  Vector<uint32_t> slots_;
  Vector<uint64_t> words_;
  Vector<uint32_t> numbers_;
};

}  // namespace itemsets
