#include <gtest/gtest.h>

#include "core/baskets/edit.hpp"
#include "core/baskets/inspector.hpp"
#include "core/baskets/key_outline.hpp"
#include "core/baskets/sort_lines.hpp"
#include "core/support.hpp"
#include "core/targets.hpp"

namespace itemsets::testing {
namespace {

using Sums = std::vector<std::pair<std::pair<int64_t, int64_t>, Utility>>;

Sums sums_of(const Lines& lines) {
  std::map<std::pair<int64_t, int64_t>, Utility> sums;
  for (const Line& line : lines) sums[{line.basket, line.item}] += line.utility;
  return {sums.begin(), sums.end()};
}

// In the batch's own order, counted in 10^-decimals.
Sums sums_of(const Batch& batch, int decimals = 0) {
  Sums sums;
  for (size_t basket = 0; basket < batch.basket_count(); ++basket)
    for (uint32_t line = batch.starts[basket]; line < batch.starts[basket + 1]; ++line)
      sums.push_back({{batch.keys[basket].order, batch.item_names[batch.items[line]].order},
                      rescaled({batch.utilities[line], batch.decimals}, decimals)});
  return sums;
}

TEST(Baskets, AnyOrderAndAnySplitGiveOneBatch) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Lines lines = random_lines(random, random_shop(random, 30), between(random, 1, seed < 5 ? 1500 : 30));
    // Keys close together are ranked by a table, and the others by hashing or sorting.
    const int64_t spread = seed % 2 == 0 ? 1 : -1'000'000'007;
    for (Line& line : lines) line.basket *= spread;
    const Batch batch = batch_of(lines);
    ASSERT_EQ(sums_of(batch), sums_of(lines)) << "seed " << seed;
    std::ranges::shuffle(lines, random);
    ASSERT_EQ(batch_of(lines), batch) << "seed " << seed;
    std::vector<Lines> parts(3);
    for (const Line& line : lines) parts[random() % parts.size()].push_back(line);
    const Bytes bytes = value_of(parts);
    ASSERT_EQ(decode(Value(bytes)), batch) << "seed " << seed;
  }
}

TEST(Baskets, ACollectorIsAQueue) {
  Random random(1);
  const Lines lines = random_lines(random, {12, 50, -5, 20}, 200);
  std::pmr::unsynchronized_pool_resource memory;
  Collector collector(&memory);
  auto oldest = lines.begin();
  for (auto next = lines.begin(); next != lines.end();) {
    collector.add(Collector::Field(next->basket), Collector::Field(next->item), {next->utility, 0});
    ++next;
    for (int drops = chance(random, 2) ? 60 : 0; drops > 0 && oldest != next; --drops, ++oldest)
      collector.drop_oldest();
    ASSERT_EQ(sums_of(canonical(collector.draft(NameKind::integer, NameKind::integer))),
              sums_of(Lines(oldest, next)));
  }
}

// Sorted baskets are left alone, so some cases have only those, or one line out of place.
void check_sorting(Random& random, const std::vector<uint32_t>& starts) {
  const int highest = std::array{100, (1 << 21) - 1, 2'000'000'000}[random() % 3];
  std::vector<ItemId> items(starts.back());
  for (ItemId& item : items) item = chance(random, 1) ? highest : between(random, 0, highest);
  std::vector<ItemId> expected = items;
  bool repeats = false;
  for (size_t basket = 0; basket + 1 < starts.size(); ++basket) {
    const std::span own(expected.data() + starts[basket], expected.data() + starts[basket + 1]);
    std::ranges::sort(own);
    repeats = repeats || std::ranges::adjacent_find(own) != own.end();
  }
  if (chance(random, 40)) {
    items = expected;
    const size_t basket = random() % (starts.size() - 1);
    if (starts[basket + 1] - starts[basket] > 1) std::swap(items[starts[basket]], items[starts[basket] + 1]);
  }
  std::vector<Utility> utilities(items.begin(), items.end());
  EXPECT_EQ(sort_lines(starts, items.data(), utilities.data()), repeats);
  EXPECT_EQ(items, expected);
  EXPECT_TRUE(std::ranges::equal(utilities, expected));
}

TEST(Baskets, EveryVectorVersionSortsLines) {
  on_each_target([] {
    Random random(1);
    for (const uint32_t size : {0, 1, 2, 15, 16, 17, 64, 255, 1024, 1025})
      for (int turn = 0; turn < 8; ++turn) check_sorting(random, {0, size});
    for (int turn = 0; turn < cases(60); ++turn) {
      const int longest = std::array{2, 2, 20, 70, 1100}[turn % 5];
      std::vector<uint32_t> starts{0};
      for (int left = between(random, 1, 4000 / longest); left > 0; --left)
        starts.push_back(starts.back() + (chance(random, 20) ? 0 : between(random, 1, longest)));
      check_sorting(random, starts);
    }
  });
}

TEST(Baskets, EveryVectorVersionSumsMagnitudes) {
  on_each_target([] {
    Random random(1);
    std::vector<Utility> utilities;
    for (Utility expected = 0; utilities.size() < 70; expected += std::abs(utilities.back())) {
      EXPECT_EQ(turnover_of(utilities), expected);
      utilities.push_back(static_cast<Utility>(random()) >> between(random, 12, 63));
    }
    utilities[3] = utilities[4] = INT64_MIN;
    EXPECT_EQ(turnover_of(utilities), turnover_limit);
  });
}

TEST(Names, NumericsAscendByValueAndTextByBytes) {
  const auto ascends = [](NameKind kind, std::initializer_list<std::string_view> texts) {
    Names names(kind);
    for (const std::string_view text : texts) names.push_back(name_of(kind, text));
    return names.is_ascending();
  };
  EXPECT_TRUE(ascends(NameKind::numeric, {"-Infinity", "-10", "-9.5", "-9", "-0.25", "-0.2", "0", "0.05",
                                          "0.5", "2", "10", "10.01", "Infinity", "NaN"}));
  EXPECT_TRUE(ascends(NameKind::text, {"", "10", "9", "B", "a", "abcdefg", "abcdefgh", "abcdefgi", "é"}));
  EXPECT_FALSE(ascends(NameKind::text, {"abcdefgh", "abcdefgh"}));
}

TEST(Names, AreReadAsUsersWriteThem) {
  const auto read = [](NameKind kind, std::string_view written) {
    std::string storage;
    const auto name = parse_name(kind, written, storage);
    return name ? to_text(kind, *name) : "none";
  };
  EXPECT_EQ(read(NameKind::integer, "+007"), "7");
  EXPECT_EQ(read(NameKind::integer, "7.5"), "none");
  EXPECT_EQ(read(NameKind::integer, "9223372036854775808"), "none");
  EXPECT_EQ(read(NameKind::numeric, "-.50"), "-0.5");
  EXPECT_EQ(read(NameKind::numeric, "-0.00"), "0");
  EXPECT_EQ(read(NameKind::numeric, "tea"), "none");
  EXPECT_EQ(read(NameKind::text, "007"), "007");
}

TEST(Edit, ScalingRoundsHalvesAwayFromZero) {
  const Batch batch = batch_of({{1, 1, 5}, {1, 2, -5}, {1, 3, 4}}, 6);
  EXPECT_EQ(sums_of(scaled(batch, 0.1), 6), (Sums{{{1, 1}, 1}, {{1, 2}, -1}, {{1, 3}, 0}}));
  EXPECT_EQ(sums_of(scaled(batch, -2e6)), (Sums{{{1, 1}, -10}, {{1, 2}, 10}, {{1, 3}, -8}}));
  EXPECT_EQ(total_utility(scaled(batch, 1e-300)), 0);
  EXPECT_EQ(error_of([&] { scaled(batch, 1e300); }), ErrorKind::overflow);
}

TEST(Edit, RemovingBasketsMatchesCollectingWithoutThem) {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Shop shop = random_shop(random, 6);
    std::vector<Lines> parts{random_lines(random, shop, 5), random_lines(random, shop, 5, 4)};
    const Lines keys{{between(random, 0, 15), 0, 0}, {between(random, 0, 15), 0, 0}};
    const Bytes value = value_of(parts);
    const Bytes unwanted = value_of({keys});
    size_t removed = 0;
    for (Lines& part : parts)
      removed += std::erase_if(
          part, [&](const Line& line) { return std::ranges::count(keys, line.basket, &Line::basket) > 0; });
    ASSERT_EQ(without_baskets(Value(value), Value(unwanted)), value_of(parts)) << "seed " << seed;
    ASSERT_EQ(holds_any(Value(value), keys_of(Value(unwanted))), removed > 0) << "seed " << seed;
  }
}

TEST(Edit, LimitingBasketsMatchesCollectingWithoutThem) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Shop shop = random_shop(random, 6);
    // In every other round, a basket lies in both parts.
    const std::vector<Lines> parts{random_lines(random, shop, 5),
                                   random_lines(random, shop, 5, 4 + seed % 2)};
    const size_t most = between(random, 1, 6);
    Lines lines = joined(parts);
    const Batch whole = batch_of(lines);
    std::erase_if(lines, [&](const Line& line) { return whole.items_of(line.basket).size() > most; });
    const Bytes value = value_of(parts);
    const Bytes limited = segments_with_baskets_up_to(Value(value), most);
    ASSERT_EQ(encode(decode(Value(limited))), value_of({lines})) << "seed " << seed;
    ASSERT_EQ(limited == value, seed % 2 == 1 && lines.size() == joined(parts).size()) << "seed " << seed;
  }
}

TEST(KeyOutline, CoversEveryKeyAndLeavesOutTheGapsBetweenSeries) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const int series = between(random, 1, 12);
    Lines lines;
    for (int count = between(random, 1, 40); count > 0; --count)
      lines.push_back({1000 * between(random, 1, series) - 5000 + between(random, 0, 20), 0, 1});
    const Bytes value = value_of({lines});
    const Bytes outline = key_outline(keys_of(Value(value)));
    for (const Line& line : lines) {
      const int64_t between_series = line.basket + 500;
      ASSERT_TRUE(may_hold_any(Value(outline), Names({-9000, line.basket, 9000}))) << "seed " << seed;
      ASSERT_FALSE(series <= 8 && may_hold_any(Value(outline), Names({-9000, between_series, 9000})))
          << "seed " << seed;
    }
  }
}

// Enough baskets that some items are looked up by blocks, and others in the basket.
TEST(Inspector, MatchesTheDefinition) {
  Random random(1);
  Lines lines;
  constexpr int items = 12;
  for (int basket = 0; basket < 3000; ++basket)
    for (int item = 0; item < items; ++item)
      if (basket % 700 == 0 || random() % (uint64_t{2} << item) == 0)
        lines.push_back({basket, item, between(random, -5, 20)});
  std::map<int64_t, std::map<int64_t, Utility>> baskets;
  for (const Line& line : lines) baskets[line.basket][line.item] = line.utility;
  Inspector inspector(batch_of(lines));
  for (int round = 0; round < 200; ++round) {
    std::vector<int64_t> itemset;
    std::vector<std::string> written;
    for (int item = 0; item <= items; ++item) {
      if (!chance(random, 25)) continue;
      itemset.push_back(item);
      written.push_back(std::to_string(item));
    }
    const Inspection inspection = inspector.inspect(written);
    for (size_t place = 0; place < itemset.size(); ++place) {
      Utility utility = 0;
      Count rest = 0;
      for (const auto& [key, basket] : baskets) {
        const auto& sold = basket;
        if (!std::ranges::all_of(itemset,
                                 [&](int64_t item) { return item == itemset[place] || sold.contains(item); }))
          continue;
        ++rest;
        utility += sold.contains(itemset[place]) ? sold.at(itemset[place]) : 0;
      }
      ASSERT_EQ(inspection.items[place].utility, utility) << "round " << round;
      ASSERT_EQ(inspection.items[place].support_of_rest, rest) << "round " << round;
    }
  }
}

}  // namespace
}  // namespace itemsets::testing
