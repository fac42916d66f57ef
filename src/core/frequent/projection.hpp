// The baskets of one item, the root, as a table in which to count the itemsets that hold it. Its memory grows
// with the lines of those baskets.
#pragma once

#include "core/frequent/column_kernels.hpp"
#include "core/frequent/ranked_baskets.hpp"

namespace itemsets {

using ColumnId = uint32_t;

// Of one item, in some baskets.
struct Earnings {
  Utility utility = 0;
  Utility gains = 0;  // leaves out losses, so it earns no more in any part of those baskets
};

// One thread's. For each root: tally(), then open(), and then a walk by push() and pop().
class Projection {
 public:
  enum class Extent { lower_ranks, all_ranks };

  Projection(const RankedBaskets& baskets, Extent extent, bool tallies_gains);

  // Returns the other items that are in at least so many of the root's baskets, in no order.
  std::span<const Rank> tally(Rank root, uint64_t min_support);
  Count tallied_support(Rank rank) const { return supports_[rank]; }
  Utility tallied_gains(Rank rank) const { return gains_[rank]; }

  // Gives each of some tallied items a column, numbered by its place. The itemset is the root alone.
  void open(Rank root, std::span<const Rank> ranks);
  Rank rank_of(ColumnId column) const { return columns_[column].rank; }

  // In the order of their pushing, after the root.
  std::span<const Rank> itemset() const { return itemset_; }
  // Adds an item to the itemset, and returns the new support.
  Count push(ColumnId column);
  void pop() {
    itemset_.pop_back();
    selected_column_.reset();
  }

  Utility utility_of_root() const;

  // These are about the baskets that hold both the itemset and the column's item.
  Count support_with(ColumnId column) const { return kernels_.count(columns_[column], step().rows); }
  Earnings earnings_of(ColumnId id);
  Utility utility_with(ColumnId id);

 private:
  // The itemset up to one of its items.
  struct Step {
    ColumnId column = 0;
    Vector<uint64_t> rows;
    Vector<Utility> utilities;  // by row; added up only when asked for
    bool has_utilities = false;
  };

  const Step& step() const { return steps_[itemset_.size() - 1]; }
  uint32_t end_of(Sale sale) const {
    return extent_ == Extent::lower_ranks ? sale.line : baskets_.end_line(sale.basket);
  }
  template <bool with_gains>
  void tally_lines(uint64_t min_support);
  void clear_tallies();
  void lay_out_columns(std::span<const Rank> ranks, size_t row_count);
  void fill_columns(std::span<const Sale> sales);
  std::span<const uint32_t> cells_with(ColumnId id);
  const Utility* row_utilities(size_t depth);

  const RankedBaskets& baskets_;
  const ColumnKernels kernels_ = column_kernels();
  Extent extent_;

  Vector<Count> supports_;  // by rank; like the gains, zero but for the items in the tallied sales
  Vector<Utility> gains_;   // empty unless they are tallied
  std::span<const Sale> tallied_sales_;
  size_t tallied_lines_ = 0;
  Vector<Rank> frequent_;

  Vector<Column> columns_;
  Vector<uint32_t> next_cells_;  // by rank, while the columns are filled
  Vector<uint32_t> cell_rows_;
  Vector<Utility> cell_utilities_;
  Vector<uint64_t> column_bits_;
  Vector<Sale> chosen_lines_;  // with rows for baskets

  Vector<Rank> itemset_;
  Vector<Step> steps_;
  Vector<uint32_t> step_cells_;
  // What cells_with() last returned, for as long as the itemset stays.
  std::optional<ColumnId> selected_column_;
  Vector<uint32_t> selected_cells_;
  Count selected_count_ = 0;
};

}  // namespace itemsets
