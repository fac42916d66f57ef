// The search by basket, and its turns with the engine.
#include <gtest/gtest.h>

#include "core/targets.hpp"
#include "core/top_k_support.hpp"
#include "core/topk/turns.hpp"

namespace itemsets::testing {
namespace {

class WithPatience {
 public:
  explicit WithPatience(Patience wanted) : before_(std::exchange(patience, wanted)) {}
  ~WithPatience() { patience = before_; }
  WithPatience(const WithPatience&) = delete;
  WithPatience& operator=(const WithPatience&) = delete;

 private:
  Patience before_;
};

// Mostly the engine is stopped at once and the other search never. Otherwise either may be stopped anywhere.
Patience little_patience(Random& random) {
  const bool stops_both = chance(random, 30);
  const int odds = stops_both ? between(random, 1, 4) : 1'000'000'000;
  return {.steps = stops_both ? between(random, 1, 3000) : 1,
          .steps_per_line = 0,
          .steps_per_itemset = 0,
          .usual_odds = odds,
          .long_odds = odds,
          .least_basket_size = 1,
          .least_max_size = 1,
          .least_size_charged = 0};
}

// Priced, or counted with a few repeated lines; and often with whole baskets returned.
Lines random_sales(Random& random, Shop shop, int baskets, int first_basket = 0) {
  if (chance(random, 40)) shop.lowest_utility = shop.highest_utility = between(random, 1, 3);
  Lines lines = random_lines(random, shop, baskets, first_basket);
  const int returned_every = chance(random, 50) ? between(random, 2, 4) : INT_MAX;
  for (Line& line : lines)
    if ((line.basket + 1) % returned_every == 0 || chance(random, 1)) line.utility = -std::abs(line.utility);
  return lines;
}

TEST(TopKByBasket, MatchesBruteForce) {
  for (int seed = 0; seed < cases(500); ++seed) {
    Random random(seed);
    const WithPatience impatient(little_patience(random));
    const Shop shop = random_shop(random, 9);
    Lines lines = random_sales(random, shop, between(random, 1, chance(random, 85) ? 25 : 160));
    if (chance(random, 10))
      for (Line& line : lines) line.utility *= turnover_limit / 400'000;
    const Scope scope = chance(random, 50) ? random_scope(random, shop.items) : Scope{};
    Goal goal = random_goal(random);
    goal.k = std::min<uint64_t>(goal.k, 600);
    ASSERT_EQ(mined(lines, scope, goal), by_brute_force(lines, scope, goal)) << "seed " << seed;
  }
}

TEST(TopKByBasket, EveryVectorVersionMatchesTheEngineOnLongBaskets) {
  for (int seed = 0; seed < cases(15); ++seed) {
    Random random(seed);
    const Shop shop{between(random, 60, 700), between(random, 20, 70), between(random, -20, 1), 100};
    const Lines lines = joined({random_sales(random, shop, between(random, 2, 8)),
                                wide_lines(random, {shop.items, 0, 1, 1}, between(random, 0, 100), 100, 9)});
    const Goal goal{.k = static_cast<uint64_t>(between(random, 1, 60)), .closed = chance(random, 40)};
    const auto expected = [&] {
      const WithPatience endless({.least_max_size = UINT32_MAX});
      return mined(lines, {}, goal);
    }();
    const WithPatience impatient(little_patience(random));
    const WithThreads threads(between(random, 1, 3));
    on_each_target([&] { EXPECT_EQ(mined(lines, {}, goal), expected) << "seed " << seed; });
  }
}

TEST(TopKByBasket, AStoppedEngineKeepsNothingWrongForTheNextSlide) {
  for (int seed = 0; seed < cases(20); ++seed) {
    Random random(seed);
    const Shop shop{between(random, 10, 90), 0, between(random, -9, 1), 20};
    const Goal goal{.k = static_cast<uint64_t>(between(random, 1, 30))};
    Miner miner;
    std::vector<Lines> window;
    for (int step = 0; step < 30; ++step) {
      if (window.size() == 12) window.erase(window.begin());
      window.push_back(wide_lines(random, shop, between(random, 1, 20), 100 * step, 9));
      const WithPatience now(chance(random, 50) ? little_patience(random) : Patience{});
      ASSERT_EQ(mined(miner, window, {}, goal), by_published_search(joined(window), {}, goal))
          << "seed " << seed << ", step " << step;
    }
  }
}

// Long rows are also screened by support, and the bounds that this leaves must hold after a slide.
TEST(TopKByBasket, LongBasketsWithAMinimumSupportMatchThePublishedSearch) {
  for (int seed = 0; seed < cases(10); ++seed) {
    Random random(seed);
    const Shop shop{between(random, 400, 700), 12, between(random, -9, 1), 20};
    Miner miner;
    std::vector<Lines> window;
    for (int step = 0; step < 6; ++step) {
      if (window.size() == 4) window.erase(window.begin());
      window.push_back(random_sales(random, shop, between(random, 2, 5), 100 * step));
      const Goal goal{.k = static_cast<uint64_t>(between(random, 1, 30)),
                      .min_support = static_cast<uint64_t>(between(random, 4, 6)),
                      .closed = chance(random, 25)};
      const WithPatience now(chance(random, 50) ? little_patience(random) : Patience{});
      ASSERT_EQ(mined(miner, window, {}, goal), by_published_search(joined(window), {}, goal))
          << "seed " << seed << ", step " << step;
    }
  }
}

// The engine alone would take hours.
TEST(TopKByBasket, FindsTheItemsThatSomeOfManyLargeOrdersShare) {
  constexpr int planted_baskets = 12;
  constexpr int planted_items = 150;
  Random random(1);
  Lines lines;
  for (int basket = 0; basket < 40; ++basket)
    for (int item = 0; item < 1000; ++item)
      if (basket < planted_baskets && item < planted_items ? true : chance(random, 40))
        lines.push_back({basket, item, 1});
  const auto found = mined(lines, {}, {.k = 100});
  ASSERT_EQ(found.size(), 100);
  EXPECT_EQ(found[0].support, planted_baskets);
  EXPECT_EQ(found[0].utility, planted_baskets * planted_items);
  EXPECT_EQ(found[99].utility, planted_baskets * (planted_items - 1));
}

}  // namespace
}  // namespace itemsets::testing
