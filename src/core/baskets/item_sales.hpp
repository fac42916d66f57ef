// For each item, the baskets that hold it.
#pragma once

#include "core/baskets/batch.hpp"

namespace itemsets {

struct Sale {
  Count basket;
  uint32_t line;
};

class ItemSales {
 public:
  ItemSales() = default;
  // `starts` and `items` are laid out as a batch's.
  ItemSales(std::span<const uint32_t> starts, std::span<const ItemId> items, size_t item_count);

  // In the order of the baskets.
  std::span<const Sale> operator[](ItemId item) const {
    return {sales_.data() + first_sale_[item], sales_.data() + first_sale_[item + 1]};
  }

 private:
  Vector<uint32_t> first_sale_;
  Vector<Sale> sales_;
};

}  // namespace itemsets
