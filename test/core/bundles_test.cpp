#include "core/bundles/bundles.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/bundles/evidence.hpp"
#include "core/bundles/measure.hpp"
#include "core/bundles/score.hpp"
#include "core/bundles_reference.hpp"

namespace itemsets::testing {
namespace {

// Baskets made of a few recurring sets and of stray items, since independent items give no bundle.
Lines habitual_lines(Random& random, const Shop& shop, int baskets) {
  std::vector<ItemBits> habits(between(random, 2, 7));
  for (ItemBits& habit : habits)
    for (int left = between(random, 1, 6); left > 0; --left)
      habit |= 1U << between(random, 0, shop.items - 1);
  const int percent_stray = chance(random, 50) ? 0 : between(random, 1, 12);
  const int percent_habitual = between(random, 15, 100);
  const int percent_kept = between(random, 75, 100);
  Lines lines;
  for (int basket = 0; basket < baskets; ++basket) {
    const ItemBits habit = habits[random() % habits.size()];
    const bool has_habit = chance(random, percent_habitual);
    const int scale = chance(random, 3) ? 30 : 1;
    for (int item = 0; item < shop.items; ++item)
      if (chance(random, has_habit && (habit >> item & 1) != 0 ? percent_kept : percent_stray))
        lines.push_back({basket, item, scale * between(random, shop.lowest_utility, shop.highest_utility)});
    // Items that are sold once fill out the baskets, or the sizes alone would explain most sets.
    for (int other = between(random, 0, has_habit ? 3 : 7); other > 0; --other)
      lines.push_back({basket, first_filler + basket * 8 + other, 0});
  }
  return lines;
}

std::vector<BundleRow> rows_of(const Bundles& bundles) {
  std::vector<BundleRow> rows;
  for (const Bundle& bundle : bundles.rows)
    rows.emplace_back(bits_of(bundle.items, bundles.item_names), bundle.utility, bundle.support,
                      bundle.own_utility, bundle.expected_support, bundle.p_value,
                      bundle.largest_basket_share);
  return rows;
}

Shop habitual_shop(Random& random) {
  Shop shop = random_shop(random, most_small_shop_items);
  shop.items = std::max(shop.items, between(random, 2, most_small_shop_items));
  return shop;
}

TEST(Bundles, MatchBruteForce) {
  std::map<size_t, int> rows_by_size;
  int weak_rows = 0;
  for (int seed = 0; seed < cases(700); ++seed) {
    Random random(seed);
    const WithThreads threads(between(random, 1, 3));
    const Shop shop = habitual_shop(random);
    const Lines lines = habitual_lines(random, shop, between(random, 0, 700));
    BundlesRequest request;
    set_random_limits(random, shop.items, request);
    request.min_support += 1;
    if (chance(random, 30)) request.max_shared_items = between(random, 0, 2);

    const Bundles found = find_bundles(batch_of(lines), request);
    const SmallShop plain(lines, request.constraints.excluding);
    ASSERT_EQ(rows_of(found), BruteForceBundles(plain, request).rows()) << "seed " << seed;
    for (const Bundle& bundle : found.rows) {
      ++rows_by_size[bundle.items.size()];
      weak_rows += bundle.affinity < least_strong_affinity ? 1 : 0;
    }
  }
  for (const size_t size : {2, 3, 4}) EXPECT_GT(rows_by_size[size], 10) << "size " << size;
  EXPECT_GT(weak_rows, 50);
}

// Too many baskets for every item to have a bitmap, and many roots for the threads.
TEST(Bundles, AreThePlantedOnesAmongManyItems) {
  Random random(1);
  Lines lines;
  int basket = 0;
  for (; basket < 20'000; ++basket)
    for (int line = between(random, 1, 8); line > 0; --line)
      lines.push_back({basket, between(random, 100, between(random, 100, 2000)), between(random, 1, 9)});
  EXPECT_THAT(find_bundles(batch_of(lines), {}).rows, ::testing::SizeIs(::testing::Le(1)));

  for (const ItemBits planted : {0b111U, 0b11000U})
    for (int copy = 0; copy < 200; ++copy, ++basket)
      for (const int item : items_in(planted))
        if (copy < 60 || chance(random, 30)) lines.push_back({basket, item, 10});
  for (const unsigned thread_count : {1, 4}) {
    const WithThreads threads(thread_count);
    const Bundles found = find_bundles(batch_of(lines), {.k = 2, .max_shared_items = 0});
    ASSERT_EQ(found.rows.size(), 2U);
    EXPECT_EQ(bits_of(found.rows[0].items, found.item_names), 0b111U);
    EXPECT_EQ(bits_of(found.rows[1].items, found.item_names), 0b11000U);
  }
}

// 20 baskets of the same items, among 80 others of their size.
Batch standing_order(int items) {
  Lines lines;
  for (int line = 0; line < 100 * items; ++line)
    lines.push_back({line / items, line < 20 * items ? line % items : line, 1});
  return batch_of(lines);
}

TEST(Bundles, SettleTheTiesOfALargeStandingOrder) {
  const Bundles found = find_bundles(standing_order(400), {.k = 2});
  ASSERT_EQ(found.rows.size(), 2U);
  EXPECT_EQ(bits_of(found.rows[0].items, found.item_names), 0x0fU);
  EXPECT_EQ(bits_of(found.rows[1].items, found.item_names), 0xf0U);
}

TEST(Bundles, RefuseASetWithTooManySplits) {
  const ClassedBaskets baskets(standing_order(max_split_size + 1), ranks_below(max_split_size + 1));
  const SplitTest test(5, baskets.item_count());
  EXPECT_EQ(error_of([&] { Evidence(baskets, test).expected_support(baskets.source_items()); }),
            ErrorKind::too_deep);
}

TEST(Measure, MatchesBruteForce) {
  for (int seed = 0; seed < cases(200); ++seed) {
    Random random(seed);
    const Shop shop = habitual_shop(random);
    const Lines lines = habitual_lines(random, shop, between(random, 1, 80));
    const SmallShop plain(lines);
    Measurer measurer(batch_of(lines));
    for (int question = 0; question < 20; ++question) {
      WrittenItems items;
      do {
        items.push_back(std::to_string(between(random, 0, shop.items - 1)));
      } while (chance(random, 60));
      const ItemBits itemset = bits_of(items);
      const Measures found = measurer.measure(items);
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", itemset " << itemset);
      const Count support = plain.support_of(itemset);
      ASSERT_EQ(found.support, support);
      ASSERT_EQ(found.utility, plain.utility_of(itemset));
      ASSERT_EQ(found.largest_basket_share, largest_basket_share(plain, itemset));

      const double expected =
          std::has_single_bit(itemset) ? support : Splits(plain).expected_support(itemset);
      ASSERT_EQ(found.expected_support, expected);
      ASSERT_EQ(found.affinity, expected > 0 ? std::optional(support / expected) : std::nullopt);

      Utility basket_utility = 0;
      for (const PlainBasket& basket : plain.baskets)
        if (basket.holds(itemset)) basket_utility += basket.utility_of(basket.items);
      ASSERT_EQ(found.basket_utility, basket_utility);

      double if_independent = plain.baskets.size();
      for (const int item : items_in(itemset))
        if_independent *= plain.support_of(1U << item) / std::max<double>(plain.baskets.size(), 1);
      ASSERT_EQ(found.lift.has_value(), if_independent > 0);
      ASSERT_NEAR(found.lift.value_or(0) * if_independent, support, 1e-9);
    }
  }
}

TEST(Measure, SplitsALargeItemsetIntoOneItemAndTheRest) {
  WrittenItems items;
  for (int item = 0; item < 40; ++item) items.push_back(std::to_string(item));
  const Measures found = Measurer(standing_order(40)).measure(items);
  EXPECT_EQ(found.support, 20U);
  EXPECT_EQ(found.expected_support, 20.0 * 20 / 100);
}

}  // namespace
}  // namespace itemsets::testing
