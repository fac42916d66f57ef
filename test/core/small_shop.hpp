// A shop of a few items, in which every itemset can be tried.
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "core/support.hpp"
#include "core/topk/request.hpp"

namespace itemsets::testing {

// A bit for each item.
using ItemBits = uint32_t;

inline constexpr int most_small_shop_items = 8;
inline constexpr ItemBits itemset_count = 1U << most_small_shop_items;
// Items from here on earn nothing and are in no itemset. They only add to the size of a basket.
inline constexpr int first_filler = 100;

inline std::vector<int> items_in(ItemBits itemset) {
  std::vector<int> items;
  for (; itemset != 0; itemset &= itemset - 1) items.push_back(std::countr_zero(itemset));
  return items;
}

inline ItemBits bits_of(const WrittenItems& items) {
  ItemBits bits = 0;
  for (const std::string& item : items) bits |= 1U << std::stoi(item);
  return bits;
}

inline ItemBits bits_of(std::span<const ItemId> items, const Names& names) {
  ItemBits bits = 0;
  for (const ItemId item : items) bits |= 1U << names[item].order;
  return bits;
}

// Fewer items first, then by the items in order.
inline auto tie_order_of(ItemBits itemset) { return std::pair(std::popcount(itemset), items_in(itemset)); }

struct PlainBasket {
  ItemBits items = 0;
  size_t size = 0;
  std::array<Utility, 32> utilities{};

  bool holds(ItemBits itemset) const { return (items & itemset) == itemset; }
  Utility utility_of(ItemBits itemset) const {
    Utility utility = 0;
    for (; itemset != 0; itemset &= itemset - 1) utility += utilities[std::countr_zero(itemset)];
    return utility;
  }
};

struct SmallShop {
  explicit SmallShop(const Lines& lines, const WrittenItems& excluding = {}) {
    std::map<int64_t, PlainBasket> by_key;
    const ItemBits excluded = bits_of(excluding);
    for (const Line& line : lines) {
      const ItemBits item = line.item < first_filler ? 1U << line.item : 0;
      if ((excluded & item) != 0) continue;
      PlainBasket& basket = by_key[line.basket];
      basket.size += (basket.items & item) == 0 ? 1 : 0;
      basket.items |= item;
      if (item != 0) basket.utilities[line.item] += line.utility;
    }
    for (const auto& [key, basket] : by_key) baskets.push_back(basket);
  }

  Count support_of(ItemBits itemset) const {
    return std::ranges::count_if(baskets, [&](const PlainBasket& basket) { return basket.holds(itemset); });
  }

  Utility utility_of(ItemBits itemset) const {
    Utility utility = 0;
    for (const PlainBasket& basket : baskets)
      if (basket.holds(itemset)) utility += basket.utility_of(itemset);
    return utility;
  }

  std::vector<PlainBasket> baskets;
};

// Sets the limits that bundles and compare share. An item may be unknown.
template <class Request>
void set_random_limits(Random& random, int items, Request& request) {
  const auto add_item = [&](WrittenItems& list) {
    list.push_back(std::to_string(between(random, 0, items)));
  };
  request.k = chance(random, 20) ? no_count_limit : between(random, 0, 8);
  request.min_size = chance(random, 70) ? 1 : between(random, 2, 3);
  request.max_size = chance(random, 20) ? no_size_limit : request.min_size + between(random, 0, 4);
  request.min_support = between(random, 1, 6);
  while (chance(random, 15)) add_item(request.constraints.containing);
  while (chance(random, 15)) add_item(request.constraints.excluding);
  if (chance(random, 20))
    for (request.constraints.containing_any.emplace(); chance(random, 70);)
      add_item(*request.constraints.containing_any);
}

template <class Request>
bool meets_limits(ItemBits itemset, const Request& request) {
  const ItemConstraints& constraints = request.constraints;
  const uint32_t size = std::popcount(itemset);
  return size >= request.min_size && size <= request.max_size &&
         (bits_of(constraints.containing) & ~itemset) == 0 &&
         (!constraints.containing_any || (bits_of(*constraints.containing_any) & itemset) != 0);
}

}  // namespace itemsets::testing
