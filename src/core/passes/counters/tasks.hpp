// Sums for some nodes of the search: for each prefix, the utility and the bounds of each item that may
// extend it.
#pragma once

#include "core/passes/counters/ranked_lines.hpp"
#include "core/topk/request.hpp"

namespace itemsets::passes {

struct Task {
  Vector<Rank> prefix;   // descending
  Vector<Rank> columns;  // ascending
  // For a prefix of one item, a power of two or else 0. The other items of lower rank then share so many
  // buckets, each with one bound for all its items: most pairs matter too little for sums of their own.
  uint32_t bucket_count = 0;
  // If the prefix's baskets have no more lines of the prefix and the columns, they are sent too.
  uint64_t most_gathered_lines = 0;

  auto fields(this auto& self) {
    return std::tie(self.prefix, self.columns, self.bucket_count, self.most_gathered_lines);
  }
};

// For the prefix and one column. All but the support are over the baskets where no line of these is spent.
struct Cell {
  Count support = 0;
  Count fresh_support = 0;
  Utility utility = 0;
  Utility reach = 0;           // of these with any other columns
  Utility subtree_reach = 0;   // of these with earlier columns, at least one
  uint64_t earlier_lines = 0;  // of those columns

  auto fields(this auto& self) {
    return std::tie(self.support, self.fresh_support, self.utility, self.reach, self.subtree_reach,
                    self.earlier_lines);
  }
};

struct GatheredBaskets {
  Vector<uint32_t> sizes;
  Vector<Rank> ranks;
  Vector<Utility> utilities;

  auto fields(this auto& self) { return std::tie(self.sizes, self.ranks, self.utilities); }
};

struct TaskSums {
  Count support = 0;
  Utility utility = 0;
  uint64_t basket_lines = 0;     // of the listed items
  Vector<Count> class_supports;  // for bundles
  Vector<Rank> closure;          // for closed itemsets: the ranks that every basket has, ascending
  Vector<Cell> cells;
  std::optional<GatheredBaskets> gathered;  // for closed itemsets, the whole baskets

  auto fields(this auto& self) {
    return std::tie(self.support, self.utility, self.basket_lines, self.class_supports, self.closure,
                    self.cells, self.gathered);
  }
};

class TaskCounter final : public Counter {
 public:
  static constexpr uint8_t kind = 3;

  struct Order {
    ItemList items;
    uint32_t min_size = 1;
    uint32_t max_size = no_size_limit;
    bool for_closed = false;
    bool for_bundles = false;  // a cell's utility then leaves out the baskets that lose
    Utility threshold = 1;     // what the buckets are to be compared with
    uint64_t line_count = 0;   // of all the parts together
    Vector<Task> tasks{};

    auto fields(this auto& self) {
      return std::tie(self.items, self.min_size, self.max_size, self.for_closed, self.for_bundles,
                      self.threshold, self.line_count, self.tasks);
    }
  };

  explicit TaskCounter(Order order);

  // Lists grow by doubling.
  static constexpr size_t bytes_per_gathered_line = 24;
  // About what a task takes here.
  static size_t bytes_for(const Task& task);

  void add(const Batch& batch) override;
  void save_order(Writer& out) const override { put(out, order_); }
  void save(Writer& out) override;
  void merge(Reader& saved) override;

  const Vector<Task>& tasks() const { return order_.tasks; }
  TaskSums& sums_of(size_t task) { return sums_[task]; }
  // Of a task with buckets: no itemset of its prefix and that item gains more, unless the item is a column.
  Utility bucket_reach(size_t task, Rank rank) const;

 private:
  // A rank's slot is its remainder. It is both a bucket and the way to the columns of that remainder.
  struct Slot {
    uint32_t reach = 0;  // in coarse units, rounded up
    uint32_t link = 0;   // one more than a column's place, or 0
  };
  struct Table {
    size_t first_slot;
    size_t first_link;  // each column links to the next of its slot
    uint32_t mask;
    Rank end_rank;  // no line from here on matters
  };
  struct Hit {
    uint32_t line;
    uint32_t column;
  };

  static uint32_t slot_count_for(const Task& task);
  void add_basket(uint32_t number, const RankedBasket& basket, const Match& prefix);
  std::span<const Hit> find_hits(uint32_t number, const RankedBasket& basket, const Match& prefix);
  void add_cells(uint32_t number, const RankedBasket& basket, const Match& prefix, std::span<const Hit> hits);
  void gather(uint32_t number, const RankedBasket& basket, const Match& prefix, std::span<const Hit> hits);
  void merge_sums(uint32_t number, TaskSums other);

  Order order_;
  int unit_bits_;
  RankedLines lines_;
  ItemsetTrie prefixes_;
  Vector<Table> tables_;
  Vector<Slot> slots_;
  Vector<uint32_t> links_;
  Vector<TaskSums> sums_;
  uint64_t lines_seen_ = 0;
  Vector<Hit> hits_;
  Vector<Utility> reach_before_;  // by line of one basket, with one item to spare
};

}  // namespace itemsets::passes
