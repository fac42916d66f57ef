#include <gtest/gtest.h>

#include <set>

#include "core/codec_support.hpp"
#include "core/links/basket_index.hpp"
#include "core/links/compress.hpp"
#include "fuzz/step_limit.hpp"

namespace itemsets::testing {
namespace {

Vector<Count> holders_of(const Batch& batch, std::span<const ItemId> items) {
  Vector<Count> baskets;
  for (Count basket = 0; basket < batch.basket_count(); ++basket)
    if (std::ranges::includes(batch.items_of(basket), items)) baskets.push_back(basket);
  return baskets;
}

bool is_closed_in(const Batch& batch, std::span<const ItemId> items) {
  const Vector<Count> baskets = holders_of(batch, items);
  std::map<ItemId, size_t> counts;
  for (const Count basket : baskets)
    for (const ItemId item : batch.items_of(basket)) ++counts[item];
  return std::ranges::count(counts, baskets.size(), [](const auto& entry) { return entry.second; }) ==
         std::ssize(items);
}

TEST(Links, TheIndexFindsWhatAScanFinds) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    Batch batch = bundled_batch(random, between(random, 1, 1000));
    BasketIndex index(batch);
    std::set<std::pair<Count, ItemId>> removed;
    for (int search = 0; search < 30; ++search) {
      const auto from = batch.items_of(random() % batch.basket_count());
      Vector<ItemId> items;
      std::ranges::sample(from, std::back_inserter(items), between(random, 1, 5), random);
      Vector<Count> expected = holders_of(batch, items);
      std::erase_if(expected, [&](Count basket) {
        return std::ranges::any_of(items, [&](ItemId item) { return removed.contains({basket, item}); });
      });
      ASSERT_EQ(index.find(items), expected) << round;
      if (!chance(random, 20)) continue;
      index.remove_found();
      for (const Count basket : expected)
        for (const ItemId item : items) removed.emplace(basket, item);
    }
  }
}

TEST(Links, CompressingIsLosslessRepeatableAndNeverLarger) {
  Random random(2);
  size_t links = 0;
  for (int round = 0; round < 200; ++round) {
    SCOPED_TRACE(round);
    const Batch batch = round % 3 == 0
                            ? batch_of(random_lines(random, random_shop(random, 40), between(random, 1, 100)))
                            : bundled_batch(random, between(random, 1, 200));
    const Bytes plain = encode(batch);
    const Bytes compressed = compress(Value(plain));
    ASSERT_TRUE(decode(Value(compressed)) == batch);
    ASSERT_LE(compressed.size(), plain.size());
    ASSERT_EQ(saved_bytes(Value(compressed)), std::ssize(plain) - std::ssize(compressed));
    ASSERT_EQ(compress(Value(compressed)), compressed);
    for (const LinkEntry& entry : item_list(Value(compressed)).entries) {
      ASSERT_TRUE(is_closed_in(batch, entry.items));
      ASSERT_EQ(entry.support, holders_of(batch, entry.items).size());
      ASSERT_GT(entry.saved_bytes, 0);
      ++links;
    }
  }
  EXPECT_GT(links, 200U);
}

TEST(Links, AValueOfSeveralSegmentsNeverGrows) {
  Random random(3);
  for (int round = 0; round < 100; ++round) {
    std::vector<Lines> parts(between(random, 2, 4));
    for (Lines& part : parts) {
      part = bundled_lines(random, between(random, 1, 6), between(random, 0, 5));
      const int shift = between(random, 0, 50);
      for (Line& line : part) line.basket <<= shift;
    }
    const Bytes plain = value_of(parts);
    const Bytes compressed = compress(Value(plain));
    ASSERT_LE(compressed.size(), plain.size());
    ASSERT_TRUE(decode(Value(compressed)) == batch_of(joined(parts)));
  }
}

TEST(Links, ABatchTakesTheLinksOfItsWindow) {
  Random random(4);
  size_t links = 0;
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    std::vector<Lines> days(3);
    for (const Line& line : bundled_lines(random, between(random, 30, 300)))
      days[line.basket / 3 % 3].push_back(line);
    const Bytes plain = value_of(days);
    const Batch window = decode(Value(plain));
    const NamedItemsets offered = links_for(Value(plain));
    Bytes stored{format_version};
    int64_t saved_by_links = 0;
    for (const Lines& day : days) {
      const Bytes compressed = compress(Value(value_of({day})), offered);
      ASSERT_LE(compressed.size(), value_of({day}).size());
      stored.insert(stored.end(), compressed.begin() + 1, compressed.end());
      for (const LinkEntry& entry : item_list(Value(compressed)).entries) saved_by_links += entry.saved_bytes;
    }
    ASSERT_TRUE(decode(Value(stored)) == window);
    ASSERT_EQ(saved_bytes(Value(stored)), std::ssize(plain) - std::ssize(stored));
    for (const LinkEntry& entry : item_list(Value(stored)).entries) {
      ASSERT_TRUE(is_closed_in(window, entry.items));
      ASSERT_EQ(entry.support, holders_of(window, entry.items).size());
      saved_by_links -= entry.saved_bytes;
      ++links;
    }
    ASSERT_EQ(saved_by_links, 0);
  }
  EXPECT_GT(links, 40U);
}

// Half of 60 items in each basket: more closed itemsets than could ever be listed.
TEST(Links, WorkGrowsWithTheLines) {
  const auto checkpoints_for = [](int baskets) {
    Random random(5);
    const Bytes plain = value_of({random_lines(random, {60, 50, 1, 1}, baskets)});
    const StepLimit limit(SIZE_MAX);
    compress(Value(plain));
    return StepLimit::steps();
  };
  EXPECT_LT(checkpoints_for(8000), 10 * checkpoints_for(1000));
}

}  // namespace
}  // namespace itemsets::testing
