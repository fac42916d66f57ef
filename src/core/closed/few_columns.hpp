// The search below an itemset with at most 64 columns, where a row is one word. It suits dense baskets.
#pragma once

#include <array>

#include "core/closed/few_rows.hpp"
#include "core/closed/table.hpp"

namespace itemsets::closed {

// A bit for each column.
using ColumnSet = uint64_t;

struct FewColumns {
  struct Rows {
    Vector<ColumnSet> columns;
    Vector<uint64_t> weights;  // as wide as the columns, so that both fill the same lanes
    size_t count = 0;

    // With room after them for a whole vector.
    void make_room(size_t rows) {
      if (columns.size() >= rows + WordList::padding) return;
      columns.resize(rows + WordList::padding, 0);
      weights.resize(rows + WordList::padding, 0);
    }
  };

  // Takes the table's rows as the first level, unless it has too many columns.
  bool load(const Table& table, Count min_support);

  ColumnSet candidates = 0;
  ColumnSet excluded = 0;
  std::array<Rows, word_bits + 1> levels;

  // Working space, kept from one search to the next.
  Vector<uint64_t> per_column;
  Vector<uint32_t> slots;
  WordList corners;
  Vector<uint64_t> cube;
};

// Counts the closed itemsets that the candidates lead to.
void count_extensions(FewColumns& columns, Count min_support, Tally& tally);

}  // namespace itemsets::closed
