// The baskets of a window and the histogram of their closed itemsets, kept in step as lines come and go.
#pragma once

#include "core/baskets/dictionary.hpp"
#include "core/baskets/value.hpp"
#include "core/closed/histogram.hpp"
#include "core/closed/table.hpp"

namespace itemsets::closed {

// A basket that enters or leaves changes only the closed itemsets within it. So those are counted with it and
// without it, on the other baskets' parts that it shares.
class LiveWindow {
 public:
  // `histogram` is that of the value, which has at least one segment.
  LiveWindow(const Value& value, Count min_support, Histogram histogram);

  // Each takes one segment's lines of one basket, and spends from `budget` the itemsets that it visits. False
  // if that runs out, which leaves the window unusable.
  bool add(const Batch& segment, Count basket, uint64_t& budget);
  bool remove(const Batch& segment, Count basket, uint64_t& budget);

  const Histogram& histogram() const { return histogram_; }
  Count basket_count() const { return basket_count_; }
  // Whether so much of what it holds is in the past that a new one would serve better.
  bool is_worn() const {
    // So few idle rows are not worth starting anew, however small the window.
    constexpr size_t harmless_rows = 64;
    return rows_.size() > size_t{basket_count_} + basket_count_ / 2 + harmless_rows;
  }

 private:
  // A basket as it was at some time. An item is repeated for each segment that has the line.
  struct Row {
    size_t begin;
    size_t end;
  };

  // The rows that share the same items with the changing basket: its parent's, and one more.
  struct Group {
    uint32_t parent;
    uint32_t column;
    uint32_t split_column;  // the last that moved some of its rows to `child`
    uint32_t child;
  };

  using Items = Vector<ItemId>;

  std::span<const ItemId> lines_of(uint32_t row) const;
  Items numbered_items(const Batch& segment, Count basket);
  uint32_t& row_of(const Batch& segment, Count basket);
  bool replace(uint32_t& row, const Items& lines, uint64_t& budget);
  void retire(uint32_t& row);
  void store(uint32_t& row, const Items& lines);
  bool recount_within(const Items& basket, bool entering, uint64_t& budget);
  void group_rows(const Items& basket);
  Table table_within(const Items& basket);

  Count min_support_;
  Histogram histogram_;
  Count basket_count_ = 0;
  Dictionary keys_;
  Dictionary items_;
  Vector<uint32_t> row_of_key_;
  Vector<Row> rows_;
  Items lines_;
  Vector<Vector<uint32_t>> rows_with_item_;  // ascending, and only the present ones

  Vector<Group> groups_;
  Vector<uint32_t> group_of_row_;  // 0 between changes
  Vector<uint32_t> grouped_rows_;
  Vector<uint32_t> column_of_item_;  // `none` between changes
};

}  // namespace itemsets::closed
