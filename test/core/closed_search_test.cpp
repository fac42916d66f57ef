#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <numeric>

#include "core/closed/count.hpp"
#include "core/closed/list.hpp"
#include "core/closed_support.hpp"
#include "core/runtime/error.hpp"

namespace itemsets::closed::testing {
namespace {

// Between them they take every form of the search: few rows, few columns, and neither.
const std::vector<Shape> shapes{
    {1, 3, 0.5},
    {6, 5, 0.6},
    {12, 9, 0.9, 0, 0.3},
    {11, 300, 0.5},
    {40, 90, 0.12},
    {64, 40, 0.2},
    {65, 40, 0.2, 0, 0.5},
    {300, 10, 0.7},
    {200, 16, 1, 0.5, 0.2},
    {250, 150, 0.9, 0.9},
    {400, 100, 1, 0.8, 0.7},
    {150, 400, 0.015},
};

template <class Check>
void for_random_batches(const Check& check) {
  std::mt19937_64 random(1);
  for (const Shape& shape : shapes) {
    for (int round = 0; round < (shape.baskets * shape.items < 200 ? 60 : 2); ++round) {
      SCOPED_TRACE(::testing::Message()
                   << shape.baskets << " baskets, " << shape.items << " items, round " << round);
      const WithThreads threads(1 + round % 2);
      const Batch batch = batch_of(random_baskets(shape, random));
      check(batch, closed_by_definition(batch), random);
    }
  }
}

// Each basket lacks one item, so every proper subset of the items is closed.
Baskets all_but_one(int items) {
  Baskets baskets(items);
  for (int basket = 0; basket < items; ++basket)
    for (int item = 0; item < items; ++item)
      if (item != basket) baskets[basket].insert(item);
  return baskets;
}

Vector<Itemset> listed(const std::vector<Itemset>& in_order, const Listing& listing) {
  Vector<Itemset> itemsets;
  for (const Itemset& itemset : in_order)
    if (itemsets.size() < listing.k && itemset.support >= listing.min_support &&
        itemset.items.size() >= listing.min_size && itemset.items.size() <= listing.max_size)
      itemsets.push_back(itemset);
  return itemsets;
}

TEST(ClosedCount, MatchesTheDefinitionOnEveryInstructionSet) {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for_random_batches([&](const Batch& batch, const std::vector<Itemset>& all, auto& /*random*/) {
    for (const int64_t target : targets) {
      hwy::SetSupportedTargetsForTest(target);
      for (const Count min_support : {1, 2, 3, 9}) {
        Histogram counted = count_closed(table_of(batch), min_support, UINT64_MAX).value();
        counted.resize(batch.basket_count() + 1, 0);
        EXPECT_EQ(counted, histogram_of(all, min_support, batch.basket_count()))
            << hwy::TargetName(target) << ", support " << min_support;
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  });
}

TEST(ClosedCount, FindsEverySubsetWhereAllAreClosed) {
  const Histogram counted = count_closed(table_of(batch_of(all_but_one(20))), 1, UINT64_MAX).value();
  EXPECT_EQ(std::accumulate(counted.begin(), counted.end(), uint64_t{0}), (1U << 20) - 2);
  EXPECT_EQ(counted[10], 184'756U);
}

TEST(ClosedCount, GivesUpJustPastTheLimit) {
  const Table table = table_of(batch_of(all_but_one(16)));
  EXPECT_TRUE(count_closed(table, 1, 65'534));
  EXPECT_FALSE(count_closed(table, 1, 65'533));
  const WithThreads threads(2);
  EXPECT_FALSE(count_closed(table_of(batch_of(all_but_one(300))), 1, 100'000));
}

TEST(ClosedList, MatchesTheDefinition) {
  for_random_batches([](const Batch& batch, const std::vector<Itemset>& unsorted, auto& random) {
    std::vector<Itemset> all = unsorted;
    std::ranges::sort(all, {}, [](const Itemset& itemset) {
      return std::tuple(-int64_t{itemset.support}, -itemset.utility, itemset.items.size(), itemset.items);
    });
    std::vector<Listing> listings(4);
    for (Listing& listing : std::span(listings).subspan(1)) {
      listing = {.min_support = 1 + random() % 3, .min_size = static_cast<uint32_t>(1 + random() % 3)};
      if (random() % 3 != 0) listing.k = random() % 40;
      if (random() % 2 != 0) listing.max_size = listing.min_size + random() % 3;
    }
    for (const Listing& listing : listings)
      EXPECT_TRUE(list_closed(priced_table_of(batch), listing) == listed(all, listing)) << "k " << listing.k;
  });
}

TEST(ClosedList, FindsLongItemsets) {
  std::mt19937_64 random(4);
  // Bits of one word and of several, repeated baskets, and a table too sparse for bits.
  for (const Shape& shape : {Shape{12, 200, 0.6}, Shape{30, 40, 0.5, 0, 0.3}, Shape{300, 12, 0.8},
                             Shape{200, 30, 1, 0.4, 0.7}, Shape{700, 3000, 0.002, 0, 0.6}}) {
    const Batch batch = batch_of(random_baskets(shape, random));
    std::vector<Itemset> all = closed_by_definition(batch);
    std::ranges::sort(all, comes_before);
    for (int round = 0; round < 12; ++round) {
      const WithThreads threads(1 + round % 2);
      Listing listing{.min_support = 1 + random() % 3,
                      .min_size = static_cast<uint32_t>(5 + round * round / 4)};
      if (round % 4 != 3) listing.k = 1 + random() % 60;
      if (round % 3 == 2) listing.max_size = listing.min_size + random() % 3;
      EXPECT_TRUE(list_closed(priced_table_of(batch), listing) == listed(all, listing))
          << shape.baskets << " baskets, round " << round;
    }
  }
}

TEST(ClosedList, TakesTheFirstFewOfAstronomicallyMany) {
  const Vector<Itemset> first = list_closed(priced_table_of(batch_of(all_but_one(80))), {.k = 81});
  ASSERT_EQ(first.size(), 81U);
  EXPECT_EQ(first[79].support, 79U);
  EXPECT_EQ(first[80].support, 78U);
}

TEST(ClosedList, RefusesAnAnswerThatCannotFit) {
  const Table table = priced_table_of(batch_of(all_but_one(80)));
  for (const Listing& listing : {Listing{}, Listing{.k = 1'000'000}, Listing{.min_size = 4}}) {
    try {
      list_closed(table, listing, 1 << 20);
      ADD_FAILURE() << "it was not refused";
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::memory_limit);
    }
  }
}

TEST(ClosedStatistics, CountsASupportThatEqualsAThreshold) {
  Histogram histogram(12, 0);
  histogram[1] = 9;
  histogram[2] = 1;
  const Statistics skewed = statistics_of(histogram, 11);
  EXPECT_DOUBLE_EQ(skewed.mean.support, 1.1);
  EXPECT_DOUBLE_EQ(skewed.stddev, 0.3);
  EXPECT_EQ(skewed.high.events, 1);

  histogram[1] = histogram[2] = 0;
  histogram[3] = histogram[10] = 7;
  const Statistics even = statistics_of(histogram, 11);
  EXPECT_EQ(even.low, (Threshold{3, 14}));
  EXPECT_EQ(even.mean, (Threshold{6.5, 7}));
  EXPECT_EQ(even.high, (Threshold{10, 7}));
  EXPECT_EQ(even.max_support, 10U);
}

}  // namespace
}  // namespace itemsets::closed::testing
