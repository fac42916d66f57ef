// Questions about one given itemset.
#pragma once

#include <map>
#include <string>

#include "core/baskets/item_sales.hpp"

namespace itemsets {

struct ItemShare {
  std::string item;
  Utility utility;        // in the baskets that hold the whole set
  Count support_of_rest;  // of the set without this item
};

struct BasketShare {
  Count basket;
  Utility utility;  // of the set's items alone
};

struct Inspection {
  std::vector<ItemShare> items;  // in result order, each once
  Vector<BasketShare> baskets;   // those that hold the whole set, in key order

  // How often the item at that place is there when the rest are; 0 if they never are.
  double confidence(size_t place) const {
    return static_cast<double>(baskets.size()) / std::max<Count>(items[place].support_of_rest, 1);
  }
};

// Indexes a batch once, since a query usually asks about each itemset of an answer.
class Inspector {
 public:
  explicit Inspector(Batch batch);

  const Batch& batch() const { return batch_; }
  const ItemSales& sales() const { return sales_; }

  // Items are as the user wrote them.
  Inspection inspect(std::span<const std::string> items);

 private:
  // Which of 64 baskets have an item, and the place among its sales of the first in them.
  struct Block {
    uint64_t baskets;
    uint32_t first_sale;
  };

  // Finds an item in a basket: by its blocks if it is common enough to have some.
  struct Probe {
    ItemId item;
    const Block* blocks;
  };

  std::span<const Sale> sales_of(ItemId item) const;
  Vector<Probe> probes_of(std::span<const ItemId> itemset);
  bool has(Count basket, const Probe& probe) const;
  // For a basket that has the item.
  uint32_t line_of(Count basket, const Probe& probe) const;
  // Calls visit(sale, missing) for each sale of the rarest item whose basket lacks at most one other.
  // `missing` is the place of the one lacking, or past the last.
  template <class Visit>
  void for_each_near_holder(std::span<const Probe> itemset, size_t rarest, const Visit& visit) const;
  size_t rarest_of(std::span<const ItemId> itemset) const;
  Count support_of(const std::vector<ItemId>& itemset);

  Batch batch_;
  ItemSales sales_;
  HashMap<ItemId, Vector<Block>, WordHash> blocks_;  // made when first needed
  // Of the slow ones: the itemsets of an answer share the same few common items.
  std::map<std::vector<ItemId>, Count> supports_;
};

}  // namespace itemsets
