// Baskets laid out for counting what sells together: by basket and by item.
#pragma once

#include "core/baskets/item_sales.hpp"
#include "core/window/occurrence.hpp"

namespace itemsets {

// The best seller first, and equal ones in their own order.
Vector<ItemId> best_sellers(std::span<const Count> supports);

// Some items of a batch, numbered by their place in a list, which is called their rank. Each basket's lines
// ascend by rank, and a basket may be empty.
class RankedBaskets {
 public:
  // All the baskets, the largest first.
  RankedBaskets(const Batch& source, Vector<ItemId> items);

  Count basket_count() const { return starts_.size() - 1; }
  Rank item_count() const { return items_.size(); }
  size_t line_count() const { return ranks_.size(); }

  // By rank, the numbers that the items have in the source.
  std::span<const ItemId> source_items() const { return items_; }

  uint32_t first_line(size_t basket) const { return starts_[basket]; }
  uint32_t end_line(size_t basket) const { return starts_[basket + 1]; }
  const Rank* ranks() const { return ranks_.data(); }
  const Utility* utilities() const { return utilities_.data(); }
  std::span<const Rank> ranks_in(size_t basket) const {
    return {ranks() + first_line(basket), ranks() + end_line(basket)};
  }
  // Where to prefetch while reading the basket of sales[at]: far enough ahead to hide the wait for memory.
  uint32_t line_ahead(std::span<const Sale> sales, size_t at) const {
    constexpr size_t lead = 6;
    return first_line(sales[std::min(at + lead, sales.size() - 1)].basket);
  }
  void prefetch_after(std::span<const Sale> sales, size_t at) const {
    __builtin_prefetch(ranks() + line_ahead(sales, at));
  }

  std::span<const Sale> sales_of(Rank rank) const { return sales_[rank]; }
  Count support_of(Rank rank) const { return sales_[rank].size(); }

 private:
  Vector<ItemId> items_;
  Vector<uint32_t> starts_;
  Vector<Rank> ranks_;
  Vector<Utility> utilities_;
  ItemSales sales_;
};

}  // namespace itemsets
