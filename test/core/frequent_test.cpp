#include "core/frequent/frequent.hpp"

#include <gtest/gtest.h>

#include "core/baskets/edit.hpp"
#include "core/till_roll.hpp"

namespace itemsets::testing {
namespace {

// The items, support and utility.
using ItemsetRow = std::tuple<Items, Count, Utility>;

std::vector<ItemsetRow> expected_itemsets(const TillRoll& roll, const FrequentRequest& request) {
  std::set<std::tuple<int64_t, size_t, Items>> ranked;
  for (const auto& [items, support] : roll.all_supports()) {
    const auto is_held = [&](const std::string& item) {
      return std::ranges::contains(items, std::stoll(item));
    };
    if (support >= request.min_support && items.size() >= request.min_size &&
        items.size() <= request.max_size && std::ranges::all_of(request.constraints.containing, is_held) &&
        allows_any(request.constraints.containing_any, items))
      ranked.emplace(-int64_t{support}, items.size(), items);
  }
  std::vector<ItemsetRow> rows;
  for (const auto& [negated_support, size, items] : ranked)
    if (rows.size() < request.k) rows.emplace_back(items, -negated_support, roll.utility(items, items));
  return rows;
}

std::vector<ItemsetRow> found_itemsets(const Lines& lines, const FrequentRequest& request) {
  const TillRoll roll(lines, request.constraints.excluding);
  const FrequentAnswer answer =
      find_frequent(without_items(batch_of(lines), request.constraints.excluding), request);
  std::vector<ItemsetRow> rows;
  for (const FrequentSet& found : answer.itemsets)
    rows.emplace_back(roll.named(found.items), found.support, found.utility);
  return rows;
}

TEST(Frequent, EqualsBruteForce) {
  for (int seed = 0; seed < cases(600); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto [shop, lines] = random_sales(random);
    FrequentRequest request{.k = chance(random, 20) ? no_count_limit : between(random, 0, 30)};
    if (chance(random, 50)) request.min_size = between(random, 2, 4);
    if (chance(random, 40)) request.max_size = request.min_size + between(random, 0, 2);
    if (chance(random, 40)) request.min_support = between(random, 2, 6);
    request.constraints = {random_items(random, shop, 25), random_choice(random, shop),
                           random_items(random, shop, 20)};
    ASSERT_EQ(found_itemsets(lines, request),
              expected_itemsets(TillRoll(lines, request.constraints.excluding), request));
  }
}

TEST(Frequent, ThreadsChangeNothing) {
  Random random(1);
  const Lines lines = random_lines(random, {50, 30, -2, 3}, 3000);
  const FrequentRequest request{.k = 5000, .min_size = 3};
  const std::vector<ItemsetRow> alone = found_itemsets(lines, request);
  ASSERT_EQ(alone.size(), request.k);
  const WithThreads threads(4);
  EXPECT_EQ(found_itemsets(lines, request), alone);
}

TEST(Frequent, SettlesTheTiesOfOneHugeBasket) {
  Lines lines;
  for (int item = 0; item < 1000; ++item) lines.push_back({0, item, 1});
  EXPECT_EQ(found_itemsets(lines, {.k = 2, .min_size = 6}),
            (std::vector<ItemsetRow>{{{0, 1, 2, 3, 4, 5}, 1, 6}, {{0, 1, 2, 3, 4, 6}, 1, 6}}));
}

}  // namespace
}  // namespace itemsets::testing
