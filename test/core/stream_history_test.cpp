// The rules of history, one by one, and history records that are damaged.
#include "core/stream_reference.hpp"

namespace itemsets::testing {
namespace {

using Kind = stream::Batching::Kind;

// Windows of three days, which are counted from 0.
class StreamHistory : public ::testing::Test {
 protected:
  StreamHistory() { shop.batching = {.kind = Kind::by_time, .window_size = 3, .keep_history = 10}; }

  static int64_t start_of(int day) { return 100 + day * batch_length; }

  void sell(int64_t at) {
    ++last_basket;
    for (const int64_t item : {last_basket % 3, 3 + last_basket % 2})
      shop.insert({last_basket, item, {last_basket, 0}, at});
  }

  void trade(std::initializer_list<int> days) {
    for (const int day : days)
      for (const int hour : {1, 4, 7}) sell(start_of(day) + hour);
  }

  void purge_before(int64_t at) {
    shop.erase_if([&](const Sale& sale) { return sale.at < at; });
  }

  ShownWindow window_ending_with(int day) {
    for (const ShownWindow& window : shop.read("top_k_history"))
      if (window.last_batch == bound_at(start_of(day))) return window;
    ADD_FAILURE() << "no window ends with day " << day;
    return {};
  }

  bool equals_its_sales(int day) {
    const ShownWindow window = window_ending_with(day);
    return window.rows == fresh_table(shop, "top_k", window.range);
  }

  void ask_for(uint64_t k) {
    shop.question.goal.k = shop.question.meaning = k;
    shop.distrust();
  }

  MemoryStream shop;
  int64_t last_basket = 0;
};

TEST_F(StreamHistory, ASaleBeforeTheFirstDayReachesEveryWindowThatHoldsIt) {
  trade({1, 2, 3, 4});
  shop.refresh();
  trade({0});
  for (const int day : {0, 1, 2}) EXPECT_TRUE(equals_its_sales(day)) << day;
}

TEST_F(StreamHistory, ALateSaleCountsThoughTheWindowMovesOnBeforeTheNextRefresh) {
  for (const bool is_trusted : {true, false}) {
    const int first = is_trusted ? 0 : 10;
    trade({first, first + 1, first + 2, first + 3, first + 4});
    shop.refresh();
    sell(start_of(first + 2));
    trade({first + 5, first + 6, first + 7, first + 8});
    if (!is_trusted) shop.distrust();
    do shop.refresh(2);
    while (shop.has_backlog());
    for (int day = first; day <= first + 8; ++day) EXPECT_TRUE(equals_its_sales(day)) << day;
  }
}

TEST_F(StreamHistory, AFullWindowStaysFull) {
  trade({0, 2, 3, 4});
  shop.refresh();
  purge_before(start_of(1));
  sell(start_of(2));
  shop.refresh();
  EXPECT_TRUE(equals_its_sales(3));
  EXPECT_TRUE(window_ending_with(3).is_full);
}

TEST_F(StreamHistory, ANewQuestionReachesOnlyWholeWindows) {
  trade({0, 1, 2, 3, 4, 5, 6});
  shop.refresh();
  const ShownWindow purged = window_ending_with(3);
  for (const int hour : {-5, 2, 5}) {
    purge_before(start_of(1) + hour);
    shop.refresh();
  }
  ask_for(2);
  shop.refresh();
  EXPECT_EQ(window_ending_with(3).rows, purged.rows);
  EXPECT_TRUE(equals_its_sales(4));
  EXPECT_EQ(window_ending_with(4).rows.at({}).size(), 2U);
}

TEST_F(StreamHistory, APurgeThatEndsInTheCurrentWindowIsNoCorrection) {
  trade({0, 2, 3, 4});
  shop.refresh();
  const ShownWindow before = window_ending_with(3);
  purge_before(start_of(2) + 2);
  shop.refresh();
  EXPECT_EQ(window_ending_with(3).rows, before.rows);
}

TEST_F(StreamHistory, APurgeReachesPastTheWindowsOfABacklog) {
  trade({0, 1, 2, 3, 4});
  shop.refresh(2);
  const ShownWindow before = window_ending_with(3);
  purge_before(start_of(1) + 2);
  ask_for(2);
  shop.refresh();
  EXPECT_EQ(window_ending_with(3).rows, before.rows);
}

TEST_F(StreamHistory, ACutIsTheSameWhateverIsRemembered) {
  shop.batching = {.kind = Kind::by_count, .baskets = 3, .window_size = 1};
  for (const int at : {1, 2, 3, 4}) sell(at);
  shop.insert({1, 9, {1, 0}, 5});
  shop.insert({2, 9, {1, 0}, 5});
  shop.refresh();
  sell(6);
  expect_fresh(shop, "top_k");
}

TEST_F(StreamHistory, ANewLoadDoesNotHideAPurge) {
  shop.batching = {.kind = Kind::by_value, .window_size = 1, .keep_history = 10};
  shop.source.is_time = false;
  for (int basket = 0; basket < 3; ++basket) sell(start_of(0));
  shop.refresh();
  const ShownWindow before = window_ending_with(0);
  shop.erase_if([](const Sale& sale) { return sale.basket == 1; });
  for (int basket = 0; basket < 3; ++basket) sell(start_of(1));
  shop.refresh();
  EXPECT_EQ(window_ending_with(0).rows, before.rows);
}

TEST_F(StreamHistory, AWindowEndsWhereTheLoadThatReplacesItBegins) {
  shop.batching = {.kind = Kind::by_value, .window_size = 1, .keep_history = 10};
  sell(start_of(0));
  shop.refresh();
  purge_before(start_of(1));
  sell(start_of(1));
  shop.refresh();
  EXPECT_EQ(window_ending_with(0).range.high, bound_at(start_of(1)));
}

TEST_F(StreamHistory, StorageStaysFlat) {
  // Without these, no refresh decodes the window, and each amends the census of the one before.
  for (const char* ending : {"top_k_items", "events"}) shop.views.reset(view_named(ending).place);
  const auto bytes_after = [&](int first_day, int end_day) {
    for (int day = first_day; day < end_day; ++day) {
      shop.source.clock = start_of(day + 1);
      for (int item = 0; item < 4; ++item)
        shop.insert({++last_basket, 1000 + 4 * day + item, {1, 0}, start_of(day)});
      purge_before(start_of(day - 5));
      shop.refresh();
    }
    size_t bytes = 0;
    for (const Bytes& record : shop.store.records | std::views::values) bytes += record.size();
    return std::pair(shop.store.records.size(), bytes);
  };
  const auto [early_records, early_bytes] = bytes_after(100, 140);
  const auto [records, bytes] = bytes_after(140, 300);
  EXPECT_EQ(records, early_records);
  EXPECT_LT(bytes, early_bytes + early_bytes / 20);
}

void damage_bytes(Random& random, Bytes& bytes) {
  for (int edits = between(random, 1, 3); edits > 0 && bytes.size() > 1; --edits) {
    const auto at = bytes.begin() + between(random, 1, static_cast<int>(bytes.size()) - 1);
    const int kind = between(random, 0, 9);
    if (kind == 0) bytes.erase(at, bytes.end());
    if (kind == 1) bytes.insert(at, between(random, 1, 9), 0xFF);
    if (kind > 1) *at = kind < 5 ? random() : *at + between(random, -2, 2);
  }
}

// Records that are well formed, but make no sense, get further than damaged bytes do.
void scramble(Random& random, MemoryStore& store) {
  const auto any_bound = [&] {
    return chance(random, 20) ? Bound() : bound_at(90 + 5 * between(random, 0, 20));
  };
  const auto disorder = [&](auto& list) {
    if (list.empty()) return;
    if (chance(random, 30)) list.push_back(auto(list[random() % list.size()]));
    if (chance(random, 30)) std::ranges::shuffle(list, random);
  };
  stream::History history = stream::History::in(store);
  for (stream::KeptWindow& window : history.windows) {
    for (Bound* bound : {&window.last_batch, &window.range.low, &window.range.high})
      if (chance(random, 10)) *bound = any_bound();
    if (chance(random, 10)) window.id = between(random, 0, 8);
    if (chance(random, 10)) window.parts = random();
    window.is_current ^= chance(random, 10);
    window.is_sealed ^= chance(random, 10);
  }
  while (chance(random, 30)) history.cuts.push_back(any_bound());
  if (chance(random, 30)) history.last_id = between(random, -2, 3);
  stream::Tallies tallies = store.find<stream::Tallies>({stream::Shelf::tallies}).value_or(stream::Tallies());
  while (chance(random, 50)) tallies.push_back({{any_bound(), any_bound()}, random(), random()});
  disorder(history.windows);
  disorder(history.cuts);
  disorder(tallies);
  store.records[{stream::Shelf::windows}] = stream::to_record(history);
  store.records[{stream::Shelf::tallies}] = stream::to_record(tallies);
}

// A restore lets a stream's owner supply any bytes for them.
TEST_F(StreamHistory, DamagedRecordsGiveAnErrorOrSomeRows) {
  const auto use = [&] {
    const stream::Viewer viewer{[](const stream::Heading&) {},
                                [](std::span<const stream::Cell> cells) {
                                  for (const stream::Cell& cell : cells) cell_text(cell);
                                }};
    for (const stream::View& view : stream::views()) stream::show(shop.store, view, {}, viewer);
  };
  const int count = cases(200);
  int errors = 0;
  for (int seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    shop.store.records.clear();
    shop.source.sales.clear();
    shop.batching = {.kind = static_cast<Kind>(seed % 3), .baskets = 3, .window_size = 2, .keep_history = 4};
    if (chance(random, 40)) shop.batching.window_size.reset();
    trade({0, 1, 2, 3, 4});
    shop.refresh();
    if (chance(random, 50)) shop.restore_from_dump();
    if (chance(random, 60)) scramble(random, shop.store);
    for (auto& [address, bytes] : shop.store.records)
      if (address.shelf < stream::Shelf::state && chance(random, 5)) damage_bytes(random, bytes);
    errors += error_of(use) ? 1 : 0;
    for (const int day : {5, 6}) {
      if (chance(random, 30)) purge_before(start_of(day - 3));
      sell(start_of(day - between(random, 0, 2)));
      error_of([&] { shop.read(stream::views()[random() % stream::views().size()].ending); });
      errors += error_of([&] { shop.refresh(between(random, 1, 5)); }) ? 1 : 0;
      error_of(use);
    }
  }
  EXPECT_GT(errors, count / 10);
  EXPECT_LT(errors, 2 * count);
}

}  // namespace
}  // namespace itemsets::testing
