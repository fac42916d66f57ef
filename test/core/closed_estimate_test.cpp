#include <gtest/gtest.h>

#include "core/closed/count.hpp"
#include "core/closed_support.hpp"

namespace itemsets::closed::testing {
namespace {

Statistics estimated(const Batch& batch, Count min_support = 1) {
  return statistics_of(estimate_closed(table_of(batch), min_support), batch.basket_count());
}

Statistics counted(const Batch& batch, Count min_support = 1) {
  return statistics_of(count_closed(table_of(batch), min_support, UINT64_MAX).value(), batch.basket_count());
}

TEST(ClosedEstimate, IsUnbiasedAndKnowsItsError) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "a hundred estimates take minutes under the sanitizers";
#endif
  constexpr int windows = 100;
  std::mt19937_64 random(2);
  int covered = 0;
  double squared_scores = 0;
  double count_ratios = 0;
  for (int window = 0; window < windows; ++window) {
    const Shape shape = window % 2 == 0 ? Shape{110, 200, 0.2} : Shape{600, 250, 0.9, 0.55, 0.1};
    const Batch batch = batch_of(random_baskets(shape, random));
    const Count min_support = window % 3 == 0 ? 2 : 1;
    const Statistics truth = counted(batch, min_support);
    const Statistics estimate = estimated(batch, min_support);
    ASSERT_FALSE(estimate.exact);
    ASSERT_GT(estimate.mean_error, 0);
    EXPECT_EQ(estimate.max_support, truth.max_support);
    EXPECT_NEAR(estimate.mean.support / truth.mean.support, 1, 0.03);
    EXPECT_NEAR(estimate.stddev / truth.stddev, 1, 0.05);
    const double score = (estimate.mean.support - truth.mean.support) / estimate.mean_error;
    covered += std::abs(score) <= 2 ? 1 : 0;
    squared_scores += score * score;
    count_ratios += estimate.closed_itemsets / truth.closed_itemsets;
  }
  EXPECT_GE(covered, 90);
  // An error that was merely huge would cover the truth too.
  EXPECT_NEAR(std::sqrt(squared_scores / windows), 1, 0.25);
  EXPECT_NEAR(count_ratios / windows, 1, 0.005);
}

TEST(ClosedEstimate, IgnoresTheOrderOfBasketsAndTheThreads) {
  std::mt19937_64 random(3);
  Baskets baskets = random_baskets({500, 300, 0.9, 0.5, 0.2}, random);
  const Statistics first = estimated(batch_of(baskets));
  ASSERT_GT(first.mean_error, 0);
  for (const unsigned count : {1, 2, 5}) {
    const WithThreads threads(count);
    std::ranges::shuffle(baskets, random);
    EXPECT_EQ(estimated(batch_of(baskets)), first);
  }
}

TEST(ClosedEstimate, FindsTheHighestSupportAmongManyTies) {
  Baskets baskets;
  for (int64_t item = 0; item < 3000; ++item) {
    baskets.push_back({item});
    baskets.push_back({item, item + 5000});
  }
  const Statistics estimate = estimated(batch_of(baskets));
  EXPECT_EQ(estimate.max_support, 2U);
  EXPECT_EQ(estimate.mean.events, 3000);
  EXPECT_NEAR(estimate.closed_itemsets, 6000, 300);
}

}  // namespace
}  // namespace itemsets::closed::testing
