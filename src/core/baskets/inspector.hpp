// Questions about one given itemset.
#pragma once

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
};

// Indexes a batch once, since a query usually asks about each itemset of an answer.
class Inspector {
 public:
  explicit Inspector(Batch batch);

  const Batch& batch() const { return batch_; }

  // Items are as the user wrote them.
  Inspection inspect(std::span<const std::string> items) const;

 private:
  struct Sale {
    Count basket;
    uint32_t line;
  };

  std::span<const Sale> sales_of(std::optional<ItemId> item) const;

  Batch batch_;
  Vector<uint32_t> first_sale_;
  Vector<Sale> sales_;
};

}  // namespace itemsets
