// Baskets laid out for counting what sells together: by basket and by item.
#pragma once

#include "core/baskets/item_sales.hpp"
#include "core/window/occurrence.hpp"

namespace itemsets {

// The items that have that support, the best seller first, and equal ones in their own order.
Vector<ItemId> best_sellers(std::span<const Count> supports, uint64_t min_support = 1);

// Some items of a source, numbered by their place in a list, which is called their rank. Each basket's lines
// ascend by rank, and a basket may be empty.
class RankedBaskets {
 public:
  // All the baskets, the largest first.
  RankedBaskets(const Batch& source, Vector<ItemId> items);
  // Basket b is that of sales[b].
  RankedBaskets(const RankedBaskets& source, std::span<const Sale> sales, Vector<Rank> items);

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
  // For an item that the basket holds.
  Utility utility_in(size_t basket, Rank rank) const {
    return utilities_[std::to_address(std::ranges::lower_bound(ranks_in(basket), rank)) - ranks()];
  }

  std::span<const Sale> sales_of(Rank rank) const { return sales_[rank]; }
  Count support_of(Rank rank) const { return sales_[rank].size(); }

 private:
  struct Source;
  template <class Basket, class NumberOf>
  void copy_lines(const Source& source, std::span<const Basket> baskets, const NumberOf& number_of);

  Vector<ItemId> items_;
  Vector<uint32_t> starts_;
  Vector<Rank> ranks_;
  Vector<Utility> utilities_;
  ItemSales sales_;
};

}  // namespace itemsets
