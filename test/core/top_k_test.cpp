#include <gtest/gtest.h>

#include "core/targets.hpp"
#include "core/top_k_support.hpp"

namespace itemsets::testing {
namespace {

constexpr std::array all_algorithms{Algorithm::engine, Algorithm::vert_ds, Algorithm::vert_naive};

TEST(TopK, MatchesBruteForceHoweverTheLinesAreOrderedAndSplit) {
  for (int seed = 0; seed < cases(600); ++seed) {
    Random random(seed);
    const Shop shop = random_shop(random, 9);
    Lines lines = random_lines(random, shop, between(random, 1, 25));
    std::ranges::shuffle(lines, random);
    std::vector<Lines> parts(between(random, 1, 4));
    const bool by_basket = chance(random, 50);
    for (const Line& line : lines) parts[(by_basket ? line.basket : random()) % parts.size()].push_back(line);
    Scope scope = random_scope(random, shop.items);
    const Goal goal = random_goal(random);
    const BruteForce expected(lines, scope, goal);
    for (const Algorithm algorithm : all_algorithms) {
      scope.algorithm = algorithm;
      Miner miner;
      ASSERT_EQ(mined(miner, parts, scope, goal), expected.found()) << "seed " << seed;
    }
  }
}

// Slides, replaces and drops batches. `next_batch(first_basket)` makes one, `expected` the right answer.
template <class NextBatch, class Expected>
void check_slides(Random& random, Scope scope, size_t window_size, const NextBatch& next_batch,
                  const Expected& expected) {
  Miner miner;
  Goal goal = random_goal(random);
  std::vector<Lines> window;
  for (size_t step = 0; step < 2 * window_size + 4; ++step) {
    if (window.size() == window_size) window.erase(window.begin());
    if (!window.empty() && chance(random, 15))
      window.erase(window.begin() + between(random, 0, window.size() - 1));
    // Now and then a batch has keys that are not in order, or that an earlier one has too.
    window.push_back(next_batch(chance(random, 96) ? 1000 * step : between(random, 0, 1000 * step)));
    if (chance(random, 10)) goal = random_goal(random);
    if (chance(random, 5)) scope.min_size = between(random, 1, std::min(scope.max_size, 3U));
    ASSERT_EQ(mined(miner, window, scope, goal), expected(joined(window), scope, goal)) << "step " << step;
  }
}

TEST(TopK, SlidesMatchBruteForce) {
  for (int seed = 0; seed < cases(90); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Scope scope = random_scope(random, 7);
    scope.algorithm = all_algorithms[seed % 3];
    const auto next_batch = [&](int first) {
      return random_lines(random, random_shop(random, 7), between(random, 1, 5), first);
    };
    check_slides(random, scope, between(random, 1, 4), next_batch, by_brute_force);
  }
}

TEST(TopK, SmallSlidesOfSparseBasketsMatchThePublishedSearch) {
  for (int seed = 0; seed < cases(40); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Shop shop = random_shop(random, 1);
    shop.items = between(random, 10, chance(random, 50) ? 40 : 200);
    const auto next_batch = [&](int first) {
      return wide_lines(random, shop, between(random, 1, 12), first, 8);
    };
    check_slides(random, random_scope(random, 5), between(random, 4, 30), next_batch, by_published_search);
  }
}

TEST(TopK, SlidesOfDenseBasketsWithRareItemsMatchThePublishedSearch) {
  for (int seed = 0; seed < cases(20); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Shop shop{between(random, 8, 40), 50, chance(random, 50) ? 1 : -5, 20};
    const auto next_batch = [&](int first) {
      const int baskets = between(random, 30, 60);
      Lines lines = random_lines(random, shop, baskets, first);
      // Now and then one is dear enough to place, which takes lists and so sorted baskets.
      for (int basket = first; basket < first + baskets; ++basket)
        lines.push_back({basket, -between(random, 1, 200), between(random, 0, 300) == 0 ? 5000 : 1});
      return lines;
    };
    check_slides(random, sized(1, between(random, 2, 3)), between(random, 2, 6), next_batch,
                 by_published_search);
  }
}

TEST(TopK, APairRisesWhenItsReturnLeavesTheWindow) {
  const Lines returns{{0, 1, -45}, {0, 2, -45}};
  Lines sales{{1, 1, 25}, {1, 2, 25}, {2, 1, 25}, {2, 2, 25}, {3, 3, 30}, {3, 4, 30}};
  for (int basket = 10; basket < 100; ++basket) sales.push_back({basket, basket, 1});
  Miner miner;
  EXPECT_EQ(mined(miner, {returns, sales}, sized(2, 2), {.k = 1}), (std::vector<Found>{{60, {3, 4}, 1}}));

  EXPECT_EQ(mined(miner, {sales}, sized(2, 2), {.k = 1}), (std::vector<Found>{{100, {1, 2}, 2}}));
}

TEST(TopK, LongBasketsMatchThePublishedSearch) {
  for (int seed = 0; seed < cases(24); ++seed) {
    Random random(seed);
    Shop shop = random_shop(random, 1);
    shop.items = between(random, 70, 110);
    shop.percent_present = between(random, 30, 95);
    const Lines lines = random_lines(random, shop, between(random, 2, 8));
    Scope scope = random_scope(random, shop.items);
    scope.min_size = between(random, 1, 2);
    scope.max_size = between(random, 2, 3);
    const Goal goal = random_goal(random);
    ASSERT_EQ(mined(lines, scope, goal), by_published_search(lines, scope, goal)) << "seed " << seed;
  }
}

TEST(TopK, ABundleAmongHundredsOfRareItemsMatchesThePublishedSearch) {
  for (int seed = 0; seed < cases(20); ++seed) {
    Random random(seed);
    constexpr int baskets = 150;
    Lines lines = wide_lines(random, {between(random, 150, 900), 0, -3, 20}, baskets, 0, 8);
    for (int basket = 0; basket < baskets; ++basket)
      for (const int item : {-1, -2, -3}) lines.push_back({basket, item, between(random, 0, -50 * item)});
    Scope scope = sized(between(random, 1, 4), chance(random, 50) ? 5 : no_size_limit);
    scope.containing = {"-1"};
    const Goal goal{.k = static_cast<uint64_t>(between(random, 300, 1500)), .closed = chance(random, 50)};
    ASSERT_EQ(mined(lines, scope, goal), by_published_search(lines, scope, goal)) << "seed " << seed;
  }
}

TEST(TopK, ItemsSoldOnlyOnceMatchThePublishedSearch) {
  for (int seed = 0; seed < cases(40); ++seed) {
    Random random(seed);
    Lines lines = random_lines(random, {6, 30, -1, 2}, 20);
    for (int item = 100; item < 220; ++item)
      lines.push_back({between(random, 0, 2), item, between(random, -1, 2)});
    const Scope scope = sized(between(random, 1, 2), between(random, 2, 3));
    const Goal goal{.k = static_cast<uint64_t>(between(random, 1, 12))};
    ASSERT_EQ(mined(lines, scope, goal), by_published_search(lines, scope, goal)) << "seed " << seed;
  }
}

TEST(TopK, EveryVectorVersionMatchesThePublishedSearch) {
  for (int seed = 0; seed < cases(30); ++seed) {
    Random random(seed);
    Shop shop = random_shop(random, 1);
    shop.items = between(random, 10, 64);
    shop.percent_present = 600 / shop.items;
    const Lines lines = random_lines(random, shop, between(random, 20, 300));
    Scope scope = random_scope(random, shop.items);
    scope.max_size = std::min(scope.max_size, 4U);
    Goal goal = random_goal(random);
    goal.k = between(random, 1, 50);
    const auto expected = by_published_search(lines, scope, goal);
    on_each_target([&] { EXPECT_EQ(mined(lines, scope, goal), expected) << "seed " << seed; });
  }
}

TEST(TopK, ThreadsDoNotChangeTheAnswer) {
  for (int seed = 0; seed < cases(4); ++seed) {
    Random random(seed);
    std::vector<Lines> parts;
    for (int first = 0; first < 9000; first += 3000)
      parts.push_back(seed % 2 == 0 ? wide_lines(random, {500, 0, -2, 9}, 3000, first, 40)
                                    : random_lines(random, {18, 75, 0, 3}, 1500, first));
    const Goal goal{.k = 300, .closed = seed % 4 == 3};
    Miner alone;
    Miner team;
    const auto expected = mined(alone, parts, {}, goal);
    const WithThreads threads(4);
    ASSERT_EQ(expected.size(), goal.k);
    ASSERT_EQ(mined(team, parts, {}, goal), expected) << "seed " << seed;
    // One large batch is itself shared among the threads.
    ASSERT_EQ(mined(joined(parts), {}, goal), expected) << "seed " << seed;
  }
}

TEST(TopK, AHugeBasketAmongOthersGivesItselfLessItsCheapestItems) {
  constexpr int size = 20'000;
  Lines lines{{1, 1, 5}, {1, -1, 5}, {2, -1, 7}};
  for (int item = 1; item <= size; ++item) lines.push_back({0, item, item});
  const auto found = mined(lines, {}, {.k = 5});
  constexpr Utility total = Utility{size} * (size + 1) / 2;
  ASSERT_EQ(found.size(), 5);
  const std::array<std::pair<Utility, size_t>, 5> losses_and_drops{{{0, 0}, {1, 1}, {2, 1}, {3, 2}, {3, 1}}};
  for (size_t rank = 0; rank < found.size(); ++rank) {
    EXPECT_EQ(found[rank].utility, total - losses_and_drops[rank].first);
    EXPECT_EQ(found[rank].items.size(), size - losses_and_drops[rank].second);
  }
}

TEST(TopK, TiesAmongThousandsOfEqualItemsGoByName) {
  Lines lines{{1, -1, 1}, {1, -2, 1}};
  for (int item = 1; item <= 20'000; ++item) lines.push_back({0, item, 1});
  EXPECT_EQ(mined(lines, sized(1, 3), {.k = 2}), (std::vector<Found>{{3, {1, 2, 3}, 1}, {3, {1, 2, 4}, 1}}));
}

Lines sale_with_free_gifts() {
  Lines lines{{0, 500, 9}, {1, 501, 3}};
  for (int gift = 1; gift <= 200; ++gift) lines.push_back({0, gift, 0});
  return lines;
}

TEST(TopK, FreeGiftsTieWithoutBeingListed) {
  EXPECT_EQ(mined(sale_with_free_gifts(), {}, {.k = 3}),
            (std::vector<Found>{{9, {500}, 1}, {9, {1, 500}, 1}, {9, {2, 500}, 1}}));
}

TEST(TopK, AnAnswerTooLargeIsRefusedAndTheMinerGoesOn) {
  const size_t before = counted_bytes();
  {
    Miner miner;
    size_t held = 0;
    const MemoryLimit limit(1 << 20, held);
    EXPECT_EQ(error_of([&] { mined(miner, {sale_with_free_gifts()}, {}, {.k = 3, .with_ties = true}); }),
              ErrorKind::memory_limit);
    EXPECT_EQ(mined(miner, {sale_with_free_gifts()}, {}, {.k = 1}), (std::vector<Found>{{9, {500}, 1}}));
  }
  EXPECT_EQ(counted_bytes(), before);
}

TEST(TopK, UtilitiesNearTheLimitAreExact) {
  constexpr Utility unit = turnover_limit / 1000;
  for (int seed = 0; seed < cases(50); ++seed) {
    Random random(seed);
    Lines lines = random_lines(random, {8, 70, -9, 9}, 12);
    for (Line& line : lines) line.utility = line.utility * unit + between(random, 0, 3);
    const Scope scope = random_scope(random, 8);
    const Goal goal = random_goal(random);
    ASSERT_EQ(mined(lines, scope, goal), by_brute_force(lines, scope, goal)) << "seed " << seed;
  }
}

TEST(TopK, TurnoversAroundTheLimitOfNarrowCellsMatchBruteForce) {
  for (int seed = 0; seed < cases(200); ++seed) {
    Random random(seed);
    const Shop shop = random_shop(random, 10);
    Lines lines = random_lines(random, shop, between(random, 1, chance(random, 50) ? 3 : 30));
    Utility turnover = 1;
    for (const Line& line : lines) turnover += std::abs(line.utility);
    const Utility factor = (Utility{between(random, 3, 40)} << 28) / turnover;
    for (Line& line : lines) line.utility *= factor;
    const Scope scope = random_scope(random, shop.items);
    const Goal goal = random_goal(random);
    ASSERT_EQ(mined(lines, scope, goal), by_brute_force(lines, scope, goal)) << "seed " << seed;
  }
}

TEST(TopK, AReturnNearTheLimitAmongCommonItemsOverflowsNoBound) {
  for (int items = 10; items <= 18; ++items) {
    Lines lines{{0, 0, -turnover_limit / 10 * 9}, {1, 0, 1}, {2, 0, 1}};
    for (int item = 1; item <= items; ++item)
      for (const int basket : {0, 1 + item % 2}) lines.push_back({basket, item, item});
    ASSERT_EQ(mined(lines, {}, {.k = 3}), by_published_search(lines, {}, {.k = 3})) << items << " items";
  }
}

}  // namespace
}  // namespace itemsets::testing
