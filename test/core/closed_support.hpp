// Small random baskets, and their closed itemsets by definition.
#pragma once

#include <map>
#include <random>
#include <set>
#include <vector>

#include "core/baskets/value.hpp"
#include "core/closed/statistics.hpp"
#include "core/topk/itemset.hpp"

namespace itemsets::closed::testing {

using Basket = std::set<int64_t>;
using Baskets = std::vector<Basket>;

// Utilities are of either sign. Keys count up from `first_key`.
inline Batch batch_of(const Baskets& baskets, int64_t first_key = 0) {
  Batch draft;
  for (const Basket& basket : baskets) {
    for (const int64_t item : basket) {
      draft.items.push_back(draft.item_names.size());
      draft.item_names.push_back({item, {}});
      draft.utilities.push_back((item * 7 + first_key * 3) % 11 - 2);
    }
    draft.keys.push_back({first_key++, {}});
    draft.starts.push_back(draft.items.size());
  }
  return canonical(std::move(draft));
}

struct Shape {
  int baskets;
  int items;
  double density;
  double skew = 0;     // how much commoner the first items are than the last
  double copying = 0;  // how often a basket starts as a copy of an earlier one
};

inline Baskets random_baskets(const Shape& shape, std::mt19937_64& random) {
  const auto chance = [&](double probability) { return std::ldexp(random() >> 11, -53) < probability; };
  Baskets baskets;
  while (std::ssize(baskets) < shape.baskets) {
    Basket basket;
    if (!baskets.empty() && chance(shape.copying)) {
      basket = baskets[random() % baskets.size()];
      if (chance(0.5)) basket.erase(static_cast<int64_t>(random() % shape.items));
    } else {
      for (int item = 0; item < shape.items; ++item)
        if (chance(shape.density / std::pow(item + 1, shape.skew))) basket.insert(item);
    }
    if (!basket.empty()) baskets.push_back(basket);
  }
  return baskets;
}

// The closed itemsets are the intersections of one or more baskets. In no order.
inline std::vector<Itemset> closed_by_definition(const Batch& batch) {
  std::set<Vector<ItemId>> found;
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    const auto items = batch.items_of(basket);
    std::vector<Vector<ItemId>> more{{items.begin(), items.end()}};
    for (const Vector<ItemId>& earlier : found)
      std::ranges::set_intersection(earlier, items, std::back_inserter(more.emplace_back()));
    found.insert(more.begin(), more.end());
  }
  found.erase(Vector<ItemId>());

  std::vector<Itemset> itemsets;
  for (const Vector<ItemId>& items : found) {
    Itemset& itemset = itemsets.emplace_back(Itemset{items});
    for (Count basket = 0; basket < batch.basket_count(); ++basket) {
      if (!std::ranges::includes(batch.items_of(basket), items)) continue;
      ++itemset.support;
      for (uint32_t line = batch.starts[basket]; line < batch.starts[basket + 1]; ++line)
        if (std::ranges::binary_search(items, batch.items[line])) itemset.utility += batch.utilities[line];
    }
  }
  return itemsets;
}

inline Histogram histogram_of(const std::vector<Itemset>& itemsets, Count min_support, Count basket_count) {
  Histogram histogram(basket_count + 1, 0);
  for (const Itemset& itemset : itemsets)
    histogram[itemset.support] += itemset.support >= min_support ? 1 : 0;
  return histogram;
}

class WithThreads {
 public:
  explicit WithThreads(unsigned count) : before_(std::exchange(host.max_threads, count)) {}
  ~WithThreads() { host.max_threads = before_; }

 private:
  unsigned before_;
};

}  // namespace itemsets::closed::testing
