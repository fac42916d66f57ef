// The baskets that hold one closed itemset, reduced to what can still tell its extensions apart.
#pragma once

#include <span>

#include "core/baskets/batch.hpp"

namespace itemsets::closed {

// Every closed itemset is reached once, by adding a candidate to a smaller one and then every item that all
// the remaining baskets hold. If that takes in an excluded item, or an earlier candidate, the set is reached
// on another path.
struct Table {
  struct Column {
    ItemId item;
    Count support;
  };

  // Stands for `weight` baskets with the same candidates, and has the excluded columns that they all hold.
  struct Row {
    uint32_t begin;  // of its candidates in `cells`
    uint32_t split;  // where its excluded columns start
    uint32_t end;
    Count weight;
  };

  Vector<Column> columns;  // the candidates, rarest first, then the excluded
  uint32_t candidate_count = 0;
  Vector<Row> rows;
  Vector<uint32_t> cells;  // places in `columns`

  // Only for a search that lists itemsets: each candidate cell's utility, and the itemset's own in each row.
  bool priced = false;
  Vector<Utility> cell_utilities;
  Vector<Utility> row_utilities;

  std::span<const uint32_t> candidates_of(const Row& row) const {
    return {cells.data() + row.begin, cells.data() + row.split};
  }
  std::span<const uint32_t> excluded_of(const Row& row) const {
    return {cells.data() + row.split, cells.data() + row.end};
  }
  std::span<const uint32_t> cells_of(const Row& row) const {
    return {cells.data() + row.begin, cells.data() + row.end};
  }

  // How many baskets the rows stand for.
  Count weight() const;

  // rows_with() may be called once the table has been indexed.
  void index_candidates();
  std::span<const uint32_t> rows_with(uint32_t candidate) const {
    return {occurrences_.data() + occurrence_starts_[candidate],
            occurrences_.data() + occurrence_starts_[candidate + 1]};
  }

 private:
  Vector<uint32_t> occurrence_starts_;
  Vector<uint32_t> occurrences_;
};

// Where a search starts: a row for each basket, and every item a candidate, in no order of support.
Table table_of(const Batch& batch);
Table priced_table_of(const Batch& batch);

}  // namespace itemsets::closed
