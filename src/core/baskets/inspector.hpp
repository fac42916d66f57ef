// Questions about one given itemset.
#pragma once

#include <map>
#include <string>

#include "core/baskets/batch.hpp"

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

  // Items are as the user wrote them.
  Inspection inspect(std::span<const std::string> items);

 private:
  struct Sale {
    Count basket;
    uint32_t line;
  };

  std::span<const Sale> sales_of(ItemId item) const;
  // Calls visit(basket, lines, missing) for each basket that has the itemset's rarest item, and lacks at most
  // one other. `lines` has each item's line, and `missing` is the place of the one lacking, or past the last.
  template <class Visit>
  void for_each_near_holder(std::span<const ItemId> itemset, const Visit& visit) const;
  size_t rarest_of(std::span<const ItemId> itemset) const;
  Count support_of(const std::vector<ItemId>& itemset);

  Batch batch_;
  Vector<uint32_t> first_sale_;
  Vector<Sale> sales_;
  // Of the slow ones: the itemsets of an answer share the same few common items.
  std::map<std::vector<ItemId>, Count> supports_;
};

}  // namespace itemsets
