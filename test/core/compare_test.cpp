#include "core/compare/compare.hpp"

#include <gtest/gtest.h>

#include "core/small_shop.hpp"

namespace itemsets::testing {
namespace {

// Items; utility before and after; support before and after.
using MoverRow = std::tuple<ItemBits, Utility, Utility, Count, Count>;

std::vector<MoverRow> rows_of(std::span<const Mover> movers, const Names& names) {
  std::vector<MoverRow> rows;
  for (const Mover& mover : movers)
    rows.emplace_back(bits_of(mover.items, names), mover.utility_before, mover.utility_after,
                      mover.support_before, mover.support_after);
  return rows;
}

// `sign` is 1 for rises and -1 for falls.
std::vector<MoverRow> movers_by_brute_force(const SmallShop& before, const SmallShop& after,
                                            const CompareRequest& request, int sign) {
  const auto divisor_of = [&](const SmallShop& shop) -> __int128 {
    return request.per_basket ? std::max<size_t>(shop.baskets.size(), 1) : 1;
  };
  ItemBits loners = 0;
  for (ItemBits item = 1; item < itemset_count; item *= 2)
    if (std::min(before.support_of(item), after.support_of(item)) < request.min_support) loners |= item;

  std::map<std::pair<__int128, decltype(tie_order_of(0))>, MoverRow> ranked;
  for (ItemBits itemset = 1; itemset < itemset_count; ++itemset) {
    if (!meets_limits(itemset, request) || (std::popcount(itemset) > 1 && (itemset & loners) != 0)) continue;
    if (std::max(before.support_of(itemset), after.support_of(itemset)) < request.min_support) continue;
    const __int128 change = sign * (after.utility_of(itemset) * divisor_of(before) -
                                    before.utility_of(itemset) * divisor_of(after));
    if (change > 0)
      ranked[{-change, tie_order_of(itemset)}] = {itemset, before.utility_of(itemset),
                                                  after.utility_of(itemset), before.support_of(itemset),
                                                  after.support_of(itemset)};
  }
  std::vector<MoverRow> rows;
  for (const auto& [order, row] : ranked)
    if (rows.size() < request.k) rows.push_back(row);
  return rows;
}

// Another period: often the same sales with a few changes, so that most of the two cancel.
Lines later_lines(Random& random, const Shop& shop, Lines lines) {
  if (chance(random, 60)) return random_lines(random, shop, between(random, 0, 40));
  std::erase_if(lines, [&](const Line& /*line*/) { return chance(random, 5); });
  for (Line& line : lines) line.utility += chance(random, 5) ? between(random, -2, 2) : 0;
  return lines;
}

TEST(Compare, MatchesBruteForce) {
  size_t larger_sets = 0;
  for (int seed = 0; seed < cases(1500); ++seed) {
    Random random(seed);
    const WithThreads threads(between(random, 1, 3));
    const Shop shop = random_shop(random, most_small_shop_items);
    Lines before = random_lines(random, shop, between(random, 0, 40));
    Lines after = later_lines(random, shop, before);
    // So large that a utility times a number of baskets needs more than 64 bits.
    if (chance(random, 15))
      for (Lines* lines : {&before, &after})
        for (Line& line : *lines) line.utility *= 10'000'000'000'000;
    CompareRequest request;
    set_random_limits(random, shop.items, request);
    request.per_basket = chance(random, 40);

    const Comparison found = compare(batch_of(before), batch_of(after), request);
    const SmallShop plain_before(before, request.constraints.excluding);
    const SmallShop plain_after(after, request.constraints.excluding);
    ASSERT_EQ(rows_of(found.rises, found.item_names),
              movers_by_brute_force(plain_before, plain_after, request, 1))
        << "seed " << seed;
    ASSERT_EQ(rows_of(found.falls, found.item_names),
              movers_by_brute_force(plain_before, plain_after, request, -1))
        << "seed " << seed;
    larger_sets +=
        std::ranges::count_if(found.rises, [](const Mover& mover) { return mover.items.size() > 2; });
  }
  EXPECT_GT(larger_sets, 1000U);
}

TEST(Compare, CountsBothPeriodsInTheFinerUnit) {
  const Comparison found = compare(batch_of({{1, 7, 3}}), batch_of({{1, 7, 325}}, 2), {.min_support = 1});
  EXPECT_EQ(found.decimals, 2);
  EXPECT_EQ(rows_of(found.rises, found.item_names), (std::vector<MoverRow>{{1U << 7, 300, 325, 1, 1}}));
}

TEST(Compare, SettlesTheTiesOfALargeStandingOrder) {
  const auto standing_order = [](int baskets) {
    Lines lines;
    for (int line = 0; line < baskets * 500; ++line) lines.push_back({line / 500, line % 500, 1});
    return batch_of(lines);
  };
  const Comparison found = compare(standing_order(5), standing_order(6), {.k = 2});
  EXPECT_EQ(rows_of(found.rises, found.item_names),
            (std::vector<MoverRow>{{0b01111, 20, 24, 5, 6}, {0b10111, 20, 24, 5, 6}}));
  EXPECT_TRUE(found.falls.empty());
}

}  // namespace
}  // namespace itemsets::testing
