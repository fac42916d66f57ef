#include <gtest/gtest.h>

#include "core/closed/count.hpp"
#include "core/closed/projector.hpp"
#include "core/closed/sweep.hpp"
#include "core/closed_support.hpp"
#include "core/support.hpp"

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

// Baskets whose closed itemsets are known without visiting them.
struct Known {
  Baskets baskets;
  double count = 1;
  double mean = 0;
};

// Each block of baskets lacks only items of its own block. A closed set is then any choice of one from each
// block, so their numbers multiply and their supports add. The two empty choices are too few to matter.
Known independent_blocks(int blocks, int side, std::mt19937_64& random) {
  Known known;
  for (int block = 0; block < blocks; ++block) {
    // An item for all, so that the set of all its baskets counts too.
    Baskets own = random_baskets({side, side, 0.8}, random);
    for (Basket& basket : own) basket.insert(side);
    const std::vector<Itemset> closed = closed_by_definition(batch_of(own));
    const bool has_full_basket = std::ranges::contains(own, size_t{1} + side, &Basket::size);
    const auto choices = static_cast<double>(closed.size() + (has_full_basket ? 0 : 1));
    known.count *= choices;
    for (const Itemset& itemset : closed) known.mean += itemset.support / choices;
    for (const Basket& basket : own) {
      Basket& whole = known.baskets.emplace_back();
      for (int item = 0; item < blocks * side; ++item)
        if (item / side != block || basket.contains(item % side)) whole.insert(item);
    }
  }
  return known;
}

// Groups with no item in common. In each, every basket lacks one item, so that nearly all subsets are closed.
Known separate_groups(std::mt19937_64& random) {
  Known known{{}, 0};
  const int largest = 36 + static_cast<int>(random() % 20);
  for (const int side : {largest, largest - 1, largest - 1 - static_cast<int>(random() % 4), 20}) {
    const auto first = std::ssize(known.baskets);
    for (int lacking = 0; lacking < side; ++lacking) {
      Basket& basket = known.baskets.emplace_back();
      for (int item = 0; item < side; ++item)
        if (item != lacking) basket.insert(first + item);
    }
    known.count += std::exp2(side) - 2;
    known.mean += (std::exp2(side) - 2) * side / 2;
  }
  known.mean /= known.count;
  return known;
}

TEST(ClosedEstimate, KnowsItsErrorPastTenBillion) {
  const int windows = itemsets::testing::cases(4);
  const WithThreads threads(2);
  std::mt19937_64 random(5);
  int covered = 0;
  double squared_scores = 0;
  for (int window = 0; window < windows; ++window) {
    const Known truth = window % 2 == 0 ? independent_blocks(10, 8, random) : separate_groups(random);
    ASSERT_GT(truth.count, 1e10);
    const Statistics estimate = estimated(batch_of(truth.baskets));
    EXPECT_NEAR(estimate.closed_itemsets / truth.count, 1, 0.25);
    EXPECT_LT(estimate.mean_error, 0.02 * truth.mean);
    const double score = (estimate.mean.support - truth.mean) / estimate.mean_error;
    covered += std::abs(score) <= 2 ? 1 : 0;
    squared_scores += score * score;
  }
  EXPECT_GE(covered, windows - 1 - windows / 15);
  EXPECT_NEAR(std::sqrt(squared_scores / windows), 1, 2.5 / std::sqrt(windows));
}

TEST(ClosedEstimate, ASweepThatKeepsEverythingIsExact) {
  std::mt19937_64 random(6);
  // Rows as bits of one line and of two, and rows as lists.
  for (const Shape& shape :
       {Shape{40, 20, 0.5, 0, 0.3}, Shape{10, 1200, 0.4}, Shape{300, 900, 0.9, 0.9, 0.3}}) {
    const Table baskets = table_of(batch_of(random_baskets(shape, random)));
    for (const Count min_support : {1, 3}) {
      Projector projector;
      ASSERT_TRUE(projector.select_all(baskets, min_support));
      Table& root = projector.build(0);
      std::ranges::sort(root.rows, std::greater(), [](const Table::Row& row) { return row.end - row.begin; });
      root.index_candidates();
      const Vector<double> counts = Sweep(root, min_support).run(size_t{1} << 40, 0).counts;
      Histogram expected = count_closed(baskets, min_support, UINT64_MAX).value();
      expected.resize(counts.size());
      EXPECT_TRUE(std::ranges::equal(counts, expected))
          << shape.baskets << " baskets, support " << min_support;
    }
  }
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
