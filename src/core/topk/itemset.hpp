// What a search returns.
#pragma once

#include "core/baskets/batch.hpp"

namespace itemsets {

struct Itemset {
  Vector<ItemId> items;  // places in Answer::item_names, ascending
  Utility utility = 0;
  Count support = 0;

  bool operator==(const Itemset&) const = default;
};

// Itemsets in result order, with what their shares and lift are measured against.
struct Answer {
  Vector<Itemset> itemsets;
  Names item_names;  // ascending; at least those of the itemsets
  Vector<Count> item_supports;
  Count basket_count = 0;
  Utility total_utility = 0;
  int decimals = 0;
};

// For itemsets whose items are the batch's own.
inline Answer answer_of(const Batch& batch, Vector<Itemset> itemsets) {
  return {std::move(itemsets),  batch.item_names,     item_supports(batch),
          batch.basket_count(), total_utility(batch), batch.decimals};
}

}  // namespace itemsets
