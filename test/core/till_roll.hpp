// SmallSales as plain maps, for brute force.
#pragma once

#include <ranges>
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

inline bool allows_any(const WrittenChoice& choice, const Items& items) {
  return std::ranges::any_of(items, [&](int64_t item) { return allows(choice, item); });
}

// The empty one first, and the whole last.
inline std::vector<Items> subsets_of(const Items& items) {
  std::vector<Items> subsets(1);
  for (const int64_t item : items) {
    for (size_t at = 0, count = subsets.size(); at < count; ++at) {
      subsets.push_back(subsets[at]);
      subsets.back().push_back(item);
    }
  }
  return subsets;
}

struct SmallSales {
  Shop shop;
  Lines lines;
};

// A few items in full baskets, or now and then hundreds in many short ones, which take other paths.
inline SmallSales random_sales(Random& random) {
  Shop shop = random_shop(random, 8);
  if (chance(random, 92))
    return {shop, random_lines(random, shop, between(random, 1, chance(random, 10) ? 150 : 25))};
  shop.items = between(random, 70, 150);
  Lines lines;
  for (int basket = between(random, 200, 500); basket > 0; --basket) {
    const int family = between(random, 0, shop.items / 4 - 1) * 4;
    for (int line = between(random, 1, 7); line > 0; --line) {
      const int item = chance(random, 30) ? between(random, 0, 2) : family + between(random, 0, 4);
      lines.push_back({basket, item, between(random, shop.lowest_utility, shop.highest_utility)});
    }
  }
  return {shop, lines};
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

  // Every itemset that occurs.
  std::map<Items, Count> all_supports() const {
    std::map<Items, Count> supports;
    for (const auto& [key, basket] : baskets)
      for (const Items& subset : subsets_of(std::ranges::to<Items>(std::views::keys(basket))))
        ++supports[subset];
    return supports;
  }

  Items named(std::span<const ItemId> ids) const {
    return std::ranges::to<Items>(ids | std::views::transform([&](ItemId id) { return items[id]; }));
  }

  std::map<int64_t, Basket> baskets;
  Items items;  // ascending
};

}  // namespace itemsets::testing
