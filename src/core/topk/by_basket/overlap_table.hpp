#pragma once

#include "core/runtime/bits.hpp"
#include "core/topk/by_basket/basket_lists.hpp"

namespace itemsets {

using Word = uint64_t;

// Calls visit(column) for the bits of one of a row's words.
template <class Visit>
[[gnu::always_inline]] inline void for_each_column(size_t word, Word bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(word * word_bits + std::countr_zero(bits));
}

// A node of the search by basket stands for the bicliques of a table, some rows with columns that they all
// have, within its own rows, columns and range of supports. A row that has all its columns is full.
struct Block {
  struct Row {
    uint32_t number;  // in the table
    uint32_t size;    // within the block's columns, like the next
    Utility excess;
  };

  Vector<Word> columns;
  Vector<Row> rows;
  // A biclique that one of these would extend is found elsewhere.
  Vector<Row> barred;
  Vector<Word> barred_columns;
  Count least_support = 0;
  Count most_support = 0;
  Utility most_excess = 0;  // of a biclique
  uint32_t column_count = 0;
};

using Rows = std::span<const Block::Row>;

// What other baskets share with one, the root. Its items are the columns, and a row is a basket, as bits.
class OverlapTable {
 public:
  // Words to a row come in whole vectors of so many.
  static constexpr size_t lanes = 4;

  // A word of a row.
  struct Excesses {
    Word columns;  // that have any
    size_t first;  // in `excesses`, where they lie side by side
  };

  // Sets `block` to hold the itemsets whose first basket is the root, and whose support is in the range.
  // Returns false if none can place. Baskets that gain nothing get no rows, and a block's range leaves them
  // out.
  bool fill(const BasketLists& lists, uint32_t root, Count least_support, Count most_support,
            Utility threshold, Allowance::Meter& meter, Block& block);

  const Word* bits_of(uint32_t row) const { return bits.data() + row * width; }

  // Whether the rows all have one of the block's barred columns.
  bool has_barred_column(Rows rows, const Block& block) const;

  size_t width = 0;  // in words
  Vector<uint32_t> baskets;
  Vector<Word> bits;
  Vector<Excesses> excess_words;
  Vector<Utility> excesses;

 private:
  Utility bound_by_later_baskets(const BasketLists& lists, uint32_t root, Count most_support);
  void add_to_sum(uint32_t basket, Utility gain);
  void add_row(const BasketLists& lists, uint32_t basket);

  Vector<Option> items_;  // of the columns, with the most that each gains
  Vector<uint32_t> column_of_;
  Vector<Utility> sums_;  // by basket; all zero between uses
  Vector<uint32_t> summed_;
  size_t summed_count_ = 0;
  Vector<Utility> gains_;
};

}  // namespace itemsets
