// What a search returns.
#pragma once

#include <tuple>

#include "core/baskets/batch.hpp"

namespace itemsets {

struct Itemset {
  Vector<ItemId> items;  // places in Answer::item_names, ascending
  Utility utility = 0;
  Count support = 0;

  auto fields(this auto& self) { return std::tie(self.items, self.utility, self.support); }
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

  auto fields(this auto& self) {
    return std::tie(self.itemsets, self.item_names, self.item_supports, self.basket_count, self.total_utility,
                    self.decimals);
  }
};

// Every factor after the first is at least 1, so this overflows only where the lift does.
inline double lift_of(std::span<const ItemId> items, Count support, const Answer& answer) {
  double lift = static_cast<double>(support) / answer.item_supports[items[0]];
  for (const ItemId id : items.subspan(1))
    lift *= static_cast<double>(answer.basket_count) / answer.item_supports[id];
  return lift;
}

inline double lift_of(const Itemset& itemset, const Answer& answer) {
  return lift_of(itemset.items, itemset.support, answer);
}

// For itemsets whose items are the batch's own.
inline Answer answer_of(const Batch& batch, Vector<Itemset> itemsets) {
  return {std::move(itemsets),  batch.item_names,     item_supports(batch),
          batch.basket_count(), total_utility(batch), batch.decimals};
}

}  // namespace itemsets
