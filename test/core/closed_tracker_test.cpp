#include <gtest/gtest.h>

#include <deque>

#include "core/closed/tracker.hpp"
#include "core/closed_support.hpp"

namespace itemsets::closed::testing {
namespace {

Bytes concatenated(const std::deque<Batch>& segments) {
  Bytes bytes{format_version};
  for (const Batch& segment : segments) write_plain_segment(segment, bytes);
  return bytes;
}

Statistics by_definition(const Value& value, Count min_support) {
  const Batch batch = decode(value);
  return statistics_of(histogram_of(closed_by_definition(batch), min_support, batch.basket_count()),
                       batch.basket_count());
}

const std::vector<Shape> segment_shapes{
    {40, 6, 0.5}, {40, 30, 0.6, 0.7, 0.4}, {90, 100, 0.5, 0.9}, {24, 400, 0.25, 0, 0.7}};

TEST(ClosedTracker, FollowsSegmentsThatShareKeys) {
  std::mt19937_64 random(4);
  for (const Shape& shape : segment_shapes) {
    for (const Count min_support : {1, 3}) {
      const Baskets pool = random_baskets(shape, random);
      const auto any_segment = [&] {
        Baskets baskets(1 + random() % 2);
        for (Basket& basket : baskets) basket = pool[random() % pool.size()];
        return batch_of(baskets,
                        static_cast<int64_t>(random() % (shape.items > 200 ? 10'000 : 4 * pool.size())));
      };
      std::deque<Batch> segments(pool.size());
      std::ranges::generate(segments, any_segment);
      SupportTracker tracker;
      constexpr int slides = 30;
      for (int slide = 0; slide < slides; ++slide) {
        if (random() % 4 != 0) segments.pop_front();
        if (random() % 4 != 0) segments.push_back(any_segment());
        if (random() % 4 == 0) segments[1 + random() % (segments.size() - 1)] = any_segment();
        const Bytes bytes = concatenated(segments);
        ASSERT_EQ(tracker.statistics(bytes, {min_support, UINT64_MAX}),
                  by_definition(Value(bytes), min_support))
            << shape.items << " items, slide " << slide;
      }
      EXPECT_LT(tracker.recounts(), slides / 2) << shape.items << " items";
    }
  }
}

// The baskets later grow poor, so that the count falls below the limit again.
TEST(ClosedTracker, RemembersThatTheLimitIsPassed) {
  std::mt19937_64 random(6);
  constexpr int batches = 40;
  constexpr int rich_slides = 30;
  const StatisticsRequest request{1, 150};
  std::deque<Batch> segments;
  SupportTracker tracker;
  bool exact = false;
  for (int slide = 1 - batches; slide <= rich_slides + batches; ++slide) {
    segments.push_back(batch_of(random_baskets({3, slide <= rich_slides ? 14 : 3, 0.5}, random), 3 * slide));
    if (slide < 0) continue;
    const Bytes bytes = concatenated(segments);
    const Statistics statistics = tracker.statistics(bytes, request);
    ASSERT_EQ(statistics, SupportTracker().statistics(bytes, request)) << "slide " << slide;
    exact = statistics.exact;
    if (slide == rich_slides) {
      EXPECT_FALSE(exact);
      EXPECT_LT(tracker.abandoned_counts(), rich_slides / 5);
    }
    segments.pop_front();
  }
  EXPECT_TRUE(exact);
}

TEST(ClosedTracker, FollowsAWindowThatIsCollectedAfresh) {
  std::mt19937_64 random(5);
  const Baskets baskets = random_baskets({260, 40, 0.7, 0.8}, random);
  SupportTracker tracker;
  for (int first = 0; first < 200; ++first) {
    const Bytes bytes = encode(batch_of({baskets.begin() + first, baskets.begin() + first + 60}, first));
    ASSERT_EQ(tracker.statistics(bytes, {1, UINT64_MAX}), by_definition(Value(bytes), 1)) << first;
  }
  EXPECT_EQ(tracker.recounts(), 1U);
}

TEST(ClosedTracker, CrossesTheLimitAsAFreshCountWould) {
  std::mt19937_64 random(6);
  const Baskets baskets = random_baskets({120, 30, 0.3}, random);
  const auto window = [&](int first) {
    return encode(batch_of({baskets.begin() + first, baskets.begin() + first + 50}, first));
  };
  const Bytes middle = window(35);
  const StatisticsRequest request{1, static_cast<uint64_t>(by_definition(Value(middle), 1).closed_itemsets)};
  SupportTracker tracker;
  std::set<bool> exactness;
  for (int first = 0; first < 70; ++first) {
    const Bytes bytes = window(first);
    const Statistics statistics = tracker.statistics(bytes, request);
    ASSERT_EQ(statistics, SupportTracker().statistics(bytes, request)) << first;
    exactness.insert(statistics.exact);
  }
  EXPECT_EQ(exactness.size(), 2U);
}

TEST(ClosedTracker, StartsAfreshAfterAnError) {
  std::mt19937_64 random(7);
  const Baskets baskets = random_baskets({80, 20, 0.4}, random);
  const Bytes first = encode(batch_of({baskets.begin(), baskets.end() - 1}));
  const Bytes second = encode(batch_of(baskets));
  const Statistics expected = by_definition(Value(second), 1);
  int failures = 0;
  for (size_t memory = 1000; memory < 200'000; memory += 2000) {
    SupportTracker tracker;
    tracker.statistics(first, {1, UINT64_MAX});
    try {
      size_t held = 0;
      const MemoryLimit limit(memory, held);
      tracker.statistics(second, {1, UINT64_MAX});
    } catch (const std::exception&) {
      ++failures;
    }
    ASSERT_EQ(tracker.statistics(second, {1, UINT64_MAX}), expected) << memory;
  }
  EXPECT_GT(failures, 3);
}

}  // namespace
}  // namespace itemsets::closed::testing
