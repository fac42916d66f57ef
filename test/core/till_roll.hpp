// Sales as plain maps, for brute force.
#pragma once

#include <set>

#include "core/constraints/item_constraints.hpp"
#include "core/support.hpp"

namespace itemsets::testing {

using Items = std::vector<int64_t>;

inline bool lists(const WrittenItems& written, int64_t item) {
  return std::ranges::contains(written, std::to_string(item));
}

inline bool allows(const WrittenChoice& choice, int64_t item) { return !choice || lists(*choice, item); }

// Some may repeat, and one may be unknown.
inline WrittenItems random_items(Random& random, const Shop& shop, int percent_more) {
  WrittenItems written;
  while (chance(random, percent_more)) written.push_back(std::to_string(between(random, 0, shop.items)));
  return written;
}

inline WrittenChoice random_choice(Random& random, const Shop& shop) {
  return chance(random, 30) ? WrittenChoice(random_items(random, shop, 75)) : std::nullopt;
}

struct TillRoll {
  using Basket = std::map<int64_t, Utility>;

  TillRoll(const Lines& lines, const WrittenItems& excluding) {
    std::set<int64_t> sold;
    for (const Line& line : lines) {
      if (lists(excluding, line.item)) continue;
      baskets[line.basket][line.item] += line.utility;
      sold.insert(line.item);
    }
    items.assign(sold.begin(), sold.end());
  }

  std::vector<const Basket*> holding(const Items& wanted) const {
    std::vector<const Basket*> found;
    for (const auto& [key, basket] : baskets)
      if (std::ranges::all_of(wanted, [&](int64_t item) { return basket.contains(item); }))
        found.push_back(&basket);
    return found;
  }

  Count support(const Items& wanted) const { return holding(wanted).size(); }

  // Of the `counted` items, in the baskets that hold the `wanted` ones.
  Utility utility(const Items& counted, const Items& wanted) const {
    Utility sum = 0;
    for (const Basket* basket : holding(wanted))
      for (const int64_t item : counted) sum += basket->at(item);
    return sum;
  }

  std::map<int64_t, Basket> baskets;
  Items items;  // ascending
};

}  // namespace itemsets::testing
