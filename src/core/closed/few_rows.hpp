// The search below an itemset with at most 64 rows, where a column is one word. It suits long baskets.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "core/closed/histogram.hpp"
#include "core/closed/table.hpp"
#include "core/runtime/bits.hpp"

namespace itemsets::closed {

// A bit for each row.
using RowSet = uint64_t;

// The weights of up to 64 rows, sliced by bit so that adding those of a RowSet takes few population counts.
class RowWeights {
 public:
  void clear() {
    for (; slice_count_ > 0; --slice_count_) slices_[slice_count_ - 1] = 0;
  }

  void set(size_t row, Count weight) {
    for (unsigned slice = 0, extra = weight - 1; extra != 0; ++slice, extra >>= 1) {
      slices_[slice] |= RowSet{extra & 1} << row;
      slice_count_ = std::max(slice_count_, slice + 1);
    }
  }

  Count support(RowSet rows) const {
    auto sum = static_cast<Count>(std::popcount(rows));
    for (unsigned slice = 0; slice < slice_count_; ++slice)
      sum += static_cast<Count>(std::popcount(rows & slices_[slice])) << slice;
    return sum;
  }

 private:
  std::array<RowSet, 32> slices_{};  // of each weight less one
  unsigned slice_count_ = 0;
};

// Words, with room after them for whole vectors to be read and written.
class WordList {
 public:
  static constexpr size_t padding = 16;

  uint64_t* make_room(size_t count) {
    if (words_.size() < count + padding) words_.resize(2 * count + padding, 0);
    return words_.data();
  }

 private:
  Vector<uint64_t> words_;
};

// One thread's working space, kept from one search to the next.
struct FewRows {
  WordList row_sets;  // by column of the table; all empty between searches
  WordList gathered;
  WordList columns;
  std::array<WordList, word_bits> levels;
  WordList fresh;
  WordList sorted;
  Vector<uint16_t> subsets;
  uint64_t cells_read = 0;
};

// Counts the closed itemset that a candidate with at most 64 rows leads to, and its extensions.
void count_branch(FewRows& space, const Table& table, uint32_t candidate, Count min_support, Tally& tally);

// Some columns of a table, as the rows that each has among a few.
struct FewRowColumns {
  const RowWeights& weights;
  std::span<RowSet> row_sets;  // by column
  std::span<const uint32_t> excluded;
  std::span<const uint32_t> candidates;
};

// Empties each column that lies within an excluded one, or is too rare: such a candidate leads nowhere, and
// such an excluded column adds nothing to the other.
void clear_needless_columns(const FewRowColumns& columns, Count min_support, WordList& space);

}  // namespace itemsets::closed
