#include "core/bundles/chance.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/support.hpp"

namespace itemsets::testing {
namespace {

double choose(int all, int some) {
  double ways = some >= 0 && some <= all ? 1 : 0;
  for (int taken = 0; taken < some; ++taken) ways = ways * (all - taken) / (taken + 1);
  return ways;
}

// The chance of each overlap of two random choices among some baskets.
std::vector<double> overlap_chances(int baskets, int one, int other) {
  std::vector<double> chances(baskets + 1);
  for (int both = 0; both <= baskets; ++both)
    chances[both] = choose(one, both) * choose(baskets - one, other - both) / choose(baskets, other);
  return chances;
}

TEST(Chance, IsNeverUnderstated) {
  for (int seed = 0; seed < cases(300); ++seed) {
    Random random(seed);
    std::vector<Count> baskets;
    std::vector<Count> one;
    std::vector<Count> other;
    std::vector<double> exact{1};
    for (int classes = between(random, 1, 4); classes > 0; --classes) {
      const int size = baskets.emplace_back(between(random, 0, 40));
      const std::vector<double> own = overlap_chances(size, one.emplace_back(between(random, 0, size)),
                                                      other.emplace_back(between(random, 0, size)));
      std::vector<double> sums(exact.size() + size);
      for (size_t before = 0; before < exact.size(); ++before)
        for (int more = 0; more <= size; ++more) sums[before + more] += exact[before] * own[more];
      exact = sums;
    }
    const Overlap overlap = overlap_of(one, other, baskets);
    double tail = 0;
    for (Count support = overlap.most; support >= overlap.expected + 1; --support) {
      tail += exact[support];
      ASSERT_GE(p_value_of(support, overlap), tail * (1 - 1e-9)) << "seed " << seed;
    }
  }
}

TEST(Chance, IsTheTailOfABinomial) {
  // Nine or ten heads in ten tosses.
  EXPECT_NEAR(p_value_of(9, {.expected = 5, .most = 10}), 11.0 / 1024, 1e-12);
  EXPECT_EQ(p_value_of(5, {.expected = 5, .most = 10}), 1);
}

TEST(Chance, ShortcutsAgreeWithTheFullSum) {
  for (int seed = 0; seed < cases(5000); ++seed) {
    Random random(seed);
    const int most = between(random, 1, 300);
    const Overlap overlap{most * between(random, 1, 1000) / 1000.0, static_cast<Count>(most)};
    const Count support = between(random, 0, most);
    const double level = std::exp(-between(random, 47, 200) / 10.0);
    ASSERT_EQ(Significance(level).passes(support, overlap), p_value_of(support, overlap) <= level)
        << "seed " << seed;
    ASSERT_TRUE(Significance(level).may_pass(support, overlap.expected) ||
                p_value_of(support, overlap) > level)
        << "seed " << seed;
  }
}

TEST(Chance, OfADifferenceIsFishersExactTest) {
  for (int seed = 0; seed < cases(1000); ++seed) {
    Random random(seed);
    const auto random_sample = [&] {
      const int baskets = between(random, 0, 60);
      return Sample{static_cast<Count>(between(random, 0, baskets)), static_cast<Count>(baskets)};
    };
    const Sample one = random_sample();
    const Sample other = random_sample();
    const std::vector<double> chances =
        overlap_chances(one.baskets + other.baskets, one.support + other.support, one.baskets);
    double expected = 0;
    for (const double own : chances) expected += own <= chances[one.support] * (1 + 1e-7) ? own : 0;
    ASSERT_NEAR(p_value_of_difference(one, other), expected, expected * 1e-9) << "seed " << seed;
  }
}

}  // namespace
}  // namespace itemsets::testing
