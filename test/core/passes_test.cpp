// Answers in passes against those on the merged value.
#include <gmock/gmock.h>

#include "core/baskets/edit.hpp"
#include "core/links/compress.hpp"
#include "core/passes/over.hpp"
#include "core/top_k_support.hpp"

namespace itemsets::testing {
namespace {

using passes::Passes;

// Rows dealt out to some shards, which get each order and send their sums as bytes.
class Shards final : public passes::Batches {
 public:
  Shards(std::vector<Bytes> rows, size_t count) : rows(std::move(rows)), count_(count) {}

  bool for_each_row(const std::function<bool(ByteSpan)>& visit) override {
    return std::ranges::all_of(rows, visit);
  }
  bool is_remote() const override { return count_ > 1; }
  void feed(passes::Pass& pass) override {
    if (before_pass) before_pass();
    if (count_ == 0) return Batches::feed(pass);
    const Bytes order = damaged(pass.order());
    for (const auto& own : rows | std::views::chunk(rows.size() / count_ + 1)) {
      passes::Pass part(order);
      for (const Bytes& row : own) part.add(row);
      const Bytes saved = damaged(part.save());
      sent_bytes += saved.size();
      pass.merge(saved);
    }
  }

  Bytes merged() const {
    Bytes value{format_version};
    for (const Bytes& row : rows) value.append_range(std::span(row).subspan(1));
    return value;
  }

  std::vector<Bytes> rows;
  size_t sent_bytes = 0;
  std::function<void()> before_pass;
  std::function<Bytes(Bytes)> damaged = std::identity();

 private:
  size_t count_;
};

// Stores that differ in range, prices and size, with bundles that come and go, returns and wholesale orders.
std::vector<Lines> unlike_stores(Random& random, int items, int baskets) {
  std::vector<Lines> batches;
  int key = 0;
  for (int store = between(random, 1, 6); store > 0; --store) {
    const int first_item = between(random, 0, items / 3);
    const Shop shop{items - first_item, 0, chance(random, 50) ? 1 : -20, between(random, 1, 100)};
    const int size = store == 3 ? baskets : baskets / 8 + 1;
    for (int day = between(random, 1, 4); day > 0; --day, key += size + 1) {
      Lines lines = wide_lines(random, shop, size, key, 12);
      for (Line& line : lines) line.item += first_item;
      for (int bundles = between(random, 0, 3); bundles > 0; --bundles) {
        const int first = between(random, 0, 5) * items / 6;
        const int end = first + between(random, 2, 4);
        for (int basket = key + between(random, 0, 4); basket < key + size; basket += between(random, 1, 6))
          for (int item = first; item < end; ++item) lines.push_back({basket, item, between(random, -1, 30)});
      }
      if (chance(random, 15))
        for (int item = 0; item < std::min(items, 14); ++item)
          lines.push_back({key + size, item, between(random, 200, 900)});
      batches.push_back(std::move(lines));
    }
  }
  return batches;
}

std::vector<Lines> dense_days(Random& random, int most_items) {
  const Shop shop = random_shop(random, most_items);
  std::vector<Lines> batches(between(random, 1, 5));
  for (auto&& [day, lines] : std::views::enumerate(batches))
    lines = random_lines(random, shop, between(random, 1, chance(random, 50) ? 8 : 150), 1000 * day);
  return batches;
}

// Some rows are compressed, finer, empty or of several segments, and some baskets lie in two.
Shards stored(Random& random, std::vector<Lines> batches) {
  if (chance(random, 30))
    for (Line& line : batches | std::views::join) line.basket = line.basket * 7919 % 1'000'003;
  for (int moved = chance(random, 30) ? 5 : 0; moved > 0; --moved) {
    const Lines& from = batches[between(random, 0, batches.size() - 1)];
    const Line line{from[between(random, 0, from.size() - 1)].basket, between(random, 0, 5),
                    between(random, -5, 9)};
    batches[between(random, 0, batches.size() - 1)].push_back(line);
  }
  std::vector<Bytes> rows;
  for (const Lines& lines : batches) {
    Bytes row = value_of({lines}, chance(random, 10) ? 1 : 0);
    if (chance(random, 10)) row = compress(Value(row));
    if (chance(random, 10)) rows.push_back({format_version});
    if (rows.empty() || chance(random, 80)) rows.push_back({format_version});
    rows.back().append_range(std::span(row).subspan(1));
  }
  return {std::move(rows), static_cast<size_t>(between(random, 0, 3))};
}

size_t random_memory(Random& random) { return size_t{1} << between(random, 13, 22); }

std::vector<std::string> some_items(Random& random, int items) {
  std::vector<std::string> written;
  while (chance(random, 20)) written.push_back(std::to_string(between(random, 0, items)));
  return written;
}

Answer top_k_in(Passes& passes, const Scope& scope, const Goal& goal) {
  return top_k_over(passes, scope, [&](int, Count) { return goal; });
}

// Returns the number of passes.
uint32_t expect_same_top_k(Shards& shards, size_t memory, const Scope& scope, const Goal& goal) {
  const Bytes value = shards.merged();
  Miner miner;
  miner.load(Value(value), scope);
  const Answer expected = miner.search(goal);
  Passes passes(shards, memory);
  const Answer answer = top_k_in(passes, scope, goal);
  EXPECT_EQ(found_in(answer), found_in(expected));
  EXPECT_EQ(std::tie(answer.basket_count, answer.total_utility, answer.decimals),
            std::tie(expected.basket_count, expected.total_utility, expected.decimals));
  for (const auto& [own, other] : std::views::zip(answer.itemsets, expected.itemsets))
    EXPECT_EQ(lift_of(own, answer), lift_of(other, expected));
  return passes.pass_count();
}

TEST(TopKOver, EqualsTopKOnDenseBatches) {
  uint32_t most_passes = 0;
  for (int seed = 0; seed < cases(600) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Shards shards = stored(random, dense_days(random, 9));
    const Scope scope = random_scope(random, 9);
    const Goal goal = random_goal(random);
    most_passes = std::max(most_passes, expect_same_top_k(shards, random_memory(random), scope, goal));
  }
  EXPECT_GT(most_passes, 10U);
}

TEST(TopKOver, EqualsTopKOnUnlikeStores) {
  for (int seed = 0; seed < cases(150) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int items = between(random, 20, 300);
    Shards shards = stored(random, unlike_stores(random, items, between(random, 20, 1500)));
    const Scope scope = random_scope(random, 20);
    Goal goal = random_goal(random);
    if (goal.k == no_count_limit) goal.k = 300;
    expect_same_top_k(shards, 16 * random_memory(random), scope, goal);
  }
}

TEST(TopKOver, DoesNotListTheSubsetsOfAKit) {
  std::vector<Lines> batches(4);
  for (int basket = 0; basket < 800; ++basket)
    for (int item = 0; item < 40; ++item)
      if (item < 36 || basket % (item - 34) == 0)
        batches[basket / 200].push_back({basket, item, item % 3 == 0 ? 0 : item});
  Random random(1);
  Shards shards = stored(random, batches);
  for (const bool closed : {false, true})
    EXPECT_LT(expect_same_top_k(shards, 1 << 24, {}, {.k = 10, .closed = closed}), 100U);
}

TEST(TopKOver, GathersLongOrdersThatOverlap) {
  Random random(3);
  std::vector<Lines> batches(10);
  for (int basket = 0; basket < 400; ++basket)
    for (int item = 0; item < 120; ++item)
      if (chance(random, basket % 2 == 0 ? 30 : 3))
        batches[basket / 40].push_back({basket, item, between(random, 1, 50)});
  Shards shards = stored(random, batches);
  EXPECT_LT(expect_same_top_k(shards, 1 << 21, sized(5, no_size_limit), {.k = 20}), 60U);
}

TEST(BundlesOver, EqualsBundles) {
  size_t rows = 0;
  for (int seed = 0; seed < cases(150) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int items = between(random, 12, 90);
    Shards shards = stored(random, unlike_stores(random, items, between(random, 50, 600)));
    BundlesRequest request{.k = static_cast<uint64_t>(between(random, 0, 25)),
                           .min_size = static_cast<uint32_t>(between(random, 1, 3)),
                           .min_support = static_cast<uint64_t>(between(random, 1, 8)),
                           .constraints = {some_items(random, 3), std::nullopt, some_items(random, items)}};
    request.max_size = request.min_size + between(random, 0, 3);
    if (chance(random, 20)) request.constraints.containing_any = {"0", "1", std::to_string(items / 2)};
    if (chance(random, 25)) request.max_shared_items = between(random, 0, 2);
    const Bundles expected = find_bundles(decode(Value(shards.merged())), request);
    Passes passes(shards, 4 * random_memory(random));
    const Bundles bundles = bundles_over(passes, request);
    EXPECT_EQ(bundles.rows, expected.rows);
    EXPECT_EQ(std::tie(bundles.item_names, bundles.decimals),
              std::tie(expected.item_names, expected.decimals));
    rows += expected.rows.size();
  }
  EXPECT_GT(rows, 300U);
}

TEST(PartnersOver, EqualsPartners) {
  const auto figures_of = [](const PartnersAnswer& answer) {
    std::vector<std::tuple<size_t, ItemId, Count, double, double, double, Utility>> figures;
    for (const auto& [item, partners] : std::views::enumerate(answer.partners))
      for (const Partner& own : partners)
        figures.emplace_back(item, own.item, own.support, own.score, own.confidence, own.lift, own.utility);
    return figures;
  };
  for (int seed = 0; seed < cases(100) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    // A wide catalogue has buckets.
    const bool is_wide = seed % 8 == 0;
    const int items = is_wide ? 900 : between(random, 6, 120);
    Shards shards = stored(random, unlike_stores(random, items, is_wide ? 12'000 : between(random, 5, 300)));
    PartnersRequest request{
        .k = static_cast<uint64_t>(is_wide ? between(random, 1, 2) : between(random, 0, 8)),
        .min_support = static_cast<uint64_t>(between(random, 1, 4)),
        .rank_by = static_cast<PartnerRanking>(between(random, 0, 3)),
        .excluding = some_items(random, items),
        .with_earnings = chance(random, 50)};
    if (chance(random, 20)) request.among = {"0", "2", "3", "5"};
    const PartnersAnswer expected = find_partners(decode(Value(shards.merged())), request);
    Passes passes(shards, is_wide ? 1 << 24 : random_memory(random));
    const PartnersAnswer answer = partners_over(passes, request);
    EXPECT_EQ(figures_of(answer), figures_of(expected));
    EXPECT_EQ(answer.catalogue.fields(), expected.catalogue.fields());
    EXPECT_EQ(answer.decimals, expected.decimals);
  }
}

TEST(Passes, NoticeAChangeBeforeAnyPass) {
  Random random(5);
  const std::vector<Lines> batches = unlike_stores(random, 60, 400);
  Shards shards = stored(random, batches);
  const uint32_t pass_count = expect_same_top_k(shards, 1 << 16, sized(2, 4), {});
  ASSERT_GT(pass_count, 2U);
  for (uint32_t changed = 1; changed < pass_count; ++changed) {
    Shards changing = shards;
    changing.before_pass = [&, count = 0U] mutable {
      if (count++ == changed) changing.rows.push_back(value_of({{{-1, 1, 1}, {-1, 1000, 1}}}, 3));
    };
    Passes passes(changing, 1 << 16);
    EXPECT_THROW(top_k_in(passes, sized(2, 4), {}), passes::BatchesChanged);
  }
}

TEST(Passes, NameABasketWhenTooManyAreSplit) {
  Lines lines;
  for (int basket = 0; basket < 3000; ++basket) lines.push_back({basket + 70'000, basket % 9, 1});
  Shards shards({value_of({lines}), value_of({lines})}, 0);
  size_t held = 0;
  const MemoryLimit limit(1 << 19, held);
  Passes passes(shards, 1 << 19);
  EXPECT_THAT([&] { top_k_in(passes, {}, {}); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("basket \"7")));
}

TEST(Passes, StayWithinTheirMemoryAndSendLittle) {
  Random random(2);
  std::vector<Bytes> rows;
  for (int day = 0; day < 80; ++day)
    rows.push_back(value_of({wide_lines(random, {150, 0, 1, 2000}, 5000, 5000 * day, 12)}));
  Shards shards(std::move(rows), 4);
  const Bytes value = shards.merged();
  const std::vector<Found> expected = [&] {
    Miner miner;
    miner.load(Value(value), sized(2, 4));
    return found_in(miner.search({}));
  }();
  size_t held = 0;
  const MemoryLimit limit(4 << 20, held);
  EXPECT_EQ(error_of([&] { decode(Value(value)); }), ErrorKind::memory_limit);
  Passes passes(shards, 4 << 20);
  EXPECT_EQ(found_in(top_k_in(passes, sized(2, 4), {})), expected);
  EXPECT_LT(shards.sent_bytes, value.size() / 10);
}

TEST(Passes, FitAnyLimitThatHoldsABatchAndTheItems) {
  for (int seed = 0; seed < cases(30); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Shards shards = stored(random, unlike_stores(random, 150, 600));
    const size_t memory = size_t{512 << 10} << seed % 2;
    size_t held = 0;
    const MemoryLimit limit(memory, held);
    Passes passes(shards, memory);
    EXPECT_NO_THROW({
      if (seed % 3 == 0) top_k_in(passes, {}, {.k = 30, .closed = chance(random, 30)});
      if (seed % 3 == 1) bundles_over(passes, {});
      if (seed % 3 == 2) partners_over(passes, {});
    });
  }
}

// Either side of a pass may be handed any bytes.
TEST(Passes, SurviveDamagedOrdersAndSums) {
  size_t errors = 0;
  for (int seed = 0; seed < cases(300); ++seed) {
    Random random(seed);
    Shards shards({}, 2);
    shards.rows = stored(random, unlike_stores(random, 24, 40)).rows;
    shards.damaged = [&, countdown = between(random, 0, 10)](Bytes bytes) mutable {
      if (countdown-- == 0) bytes[random() % bytes.size()] ^= 1 << between(random, 0, 7);
      return bytes;
    };
    size_t held = 0;
    const MemoryLimit limit(1 << 24, held);
    Passes passes(shards, 1 << 20);
    try {
      errors += error_of([&] {
                  if (seed % 3 == 0) top_k_in(passes, sized(1, 3), {.closed = seed % 2 == 0});
                  if (seed % 3 == 1) bundles_over(passes, {.k = 2});
                  if (seed % 3 == 2) partners_over(passes, {});
                }).has_value();
    } catch (const passes::BatchesChanged&) {
      ++errors;
    }
  }
  EXPECT_GT(errors, 30U);
}

}  // namespace
}  // namespace itemsets::testing
