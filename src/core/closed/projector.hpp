// One step of the search: from a closed itemset's table to the next closed itemset, and its table.
#pragma once

#include <deque>

#include "core/closed/few_rows.hpp"
#include "core/closed/table.hpp"

namespace itemsets::closed {

// Throws if a search has gone so deep that it might run out of stack.
void check_depth(size_t depth);

// Belongs to one thread. The other members describe the itemset that was last selected.
class Projector {
 public:
  // Selects the items that every row holds, which may be none. False if an excluded one is among them, or
  // the support is too low. Rows of fewer than `min_size` candidates are left out.
  bool select_all(const Table& table, Count min_support, size_t min_size = 0);
  // Selects the closure of one more candidate. False if that is reached on another path.
  bool select(const Table& table, uint32_t candidate, Count min_support);

  Count support() const { return support_; }
  // The items that it has beyond the table's own itemset.
  std::span<const ItemId> added_items() const { return added_items_; }
  bool has_candidates() const { return candidate_count_ > 0; }
  // For a priced table.
  Utility utility() const;
  // The effort spent so far, in cells read.
  uint64_t work() const { return work_; }

  // Its table, not yet indexed. That lasts until the next one is built for the same depth.
  Table& build(size_t depth);

 private:
  bool has_few_rows() const { return rows_.size() <= word_bits; }
  bool select_rows(const Table& table, std::span<const uint32_t> rows, uint32_t first_candidate,
                   Count min_support);
  void sum_columns();
  bool classify_columns();
  void drop_lone_columns();
  void place_columns(Table& out);
  void copy_rows(Table& out);
  uint32_t find_twin(const Table& out, std::span<const uint32_t> candidates);
  void keep_shared_excluded(Table& out, Table::Row& twin, const Table::Row& row);
  void add_utilities(Table& out, uint32_t place, uint32_t row) const;
  Utility utility_in(uint32_t row) const;

  const Table* table_ = nullptr;
  std::span<const uint32_t> rows_;
  uint32_t first_candidate_ = 0;
  Count min_support_ = 1;
  Count support_ = 0;
  size_t cell_count_ = 0;
  uint64_t work_ = 0;
  Vector<ItemId> added_items_;

  // By column: its RowSet if there are few rows, else its support. Zero but for the touched ones.
  Vector<uint64_t> sums_;
  uint64_t full_sum_ = 0;
  Vector<uint32_t> touched_;
  size_t touched_count_ = 0;
  Vector<uint32_t> candidates_;
  size_t candidate_count_ = 0;
  Vector<uint32_t> excluded_;
  size_t excluded_count_ = 0;

  Vector<uint32_t> all_rows_;
  Vector<uint32_t> places_;  // of each touched column in the table being built
  Vector<uint64_t> order_;
  Vector<uint32_t> slots_;
  Vector<uint8_t> marks_;
  RowWeights weights_;
  WordList covering_;
  std::deque<Table> tables_;
};

}  // namespace itemsets::closed
