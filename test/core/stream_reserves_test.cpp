// Reserves so small that their bounds decide, and the cases in which a change is not what it seems.
#include "core/stream_reference.hpp"
#include "core/top_k_support.hpp"

namespace itemsets::testing {
namespace {

struct Trial {
  Lines before;
  Lines after;
  stream::Change change;
};

Trial random_trial(Random& random, const Shop& shop) {
  const Lines staying = random_lines(random, shop, between(random, 5, 40));
  const Lines gone = random_lines(random, shop, between(random, 0, 2), 100);
  const Lines come = random_lines(random, shop, between(random, 0, 2), 200);
  return {joined({staying, gone}),
          joined({staying, come}),
          {Inspector(batch_of(gone)), Inspector(batch_of(come))}};
}

TEST(StreamReserves, AnAmendedTopKIsRightOrRefused) {
  const int count = cases(1000);
  int amended = 0;
  for (int seed = 0; seed < count; ++seed) {
    Random random(seed);
    const Shop shop = random_shop(random, 6);
    Trial trial = random_trial(random, shop);
    stream::Question question;
    question.scope = random_scope(random, shop.items);
    question.goal = random_goal(random);
    question.goal.k = between(random, 1, 6);
    question.goal.closed = false;
    const Goal wider{question.goal.k + between(random, 1, 10), question.goal.min_support,
                     question.goal.min_utility};
    const Bytes bytes = value_of({trial.before});
    Miner miner;
    miner.load(Value(bytes), question.scope);
    stream::TopKReserve reserve{miner.search(wider), wider.min_utility - 1, wider.min_support};
    if (reserve.answer.itemsets.size() == wider.k) reserve.floor = reserve.answer.itemsets.back().utility;
    const stream::Census census = stream::amended(stream::census_of(batch_of(trial.before)), trial.change);
    reserve = stream::amended(std::move(reserve), trial.change, question.scope, &census);
    if (const std::optional<Answer> answer = stream::proven_top_k(reserve, question, 0)) {
      ASSERT_EQ(found_in(*answer), by_brute_force(trial.after, question.scope, question.goal)) << seed;
      ++amended;
    }
  }
  EXPECT_GT(amended, count / 10);
}

TEST(StreamReserves, AmendedEventsAreRightOrRefused) {
  const int count = cases(1000);
  int amended = 0;
  for (int seed = 0; seed < count; ++seed) {
    Random random(seed);
    Trial trial = random_trial(random, random_shop(random, 6));
    const closed::Listing listing{static_cast<uint64_t>(between(random, 0, 6)),
                                  static_cast<uint64_t>(between(random, 1, 8))};
    const closed::Listing wider{listing.k + between(random, 1, 15),
                                static_cast<uint64_t>(between(random, 1, 8))};
    Inspector window(batch_of(trial.before));
    const auto reserve = stream::event_reserve(closed::closed_answer(window.batch(), wider), wider, window);
    if (const auto answer = reserve ? stream::amended(*reserve, trial.change, listing) : std::nullopt) {
      ASSERT_EQ(found_in(*answer), found_in(closed::closed_answer(batch_of(trial.after), listing))) << seed;
      ++amended;
    }
  }
  EXPECT_GT(amended, count / 10);
}

class StreamAmending : public ::testing::Test {
 protected:
  StreamAmending() { shop.batching = {.kind = stream::Batching::Kind::by_time, .window_size = 50}; }

  // Ten baskets in each batch.
  void trade(int baskets) {
    Random random(1);
    for (const Line& line : random_lines(random, {8, 45, 1, 20}, baskets))
      shop.insert({line.basket, line.item, {line.utility, 0}, 100 + line.basket});
    shop.refresh();
  }

  Shown read_with_few_pieces(const char* ending) {
    shop.kept.trim([] { return true; });
    shop.store.pieces_fetched = 0;
    Shown shown = shop.read(ending);
    EXPECT_LE(shop.store.pieces_fetched, 2U) << ending;
    return shown;
  }

  void expect_all_fresh() {
    for (const char* ending : current_views) expect_fresh(shop, ending);
  }

  MemoryStream shop;
};

TEST_F(StreamAmending, ACarriedEstimateKeepsItsCountsExact) {
  enum : uint8_t { baskets = 0, mean = 2, max_support = 9, exact = 10, lines = 12, utility = 13 };
  constexpr size_t threshold_of_event = 8;
  shop.question.exact_closed_limit = 20;
  trade(300);
  const Row drawn = shop.read("stats").at(0).rows.at({}).at(0);
  ASSERT_EQ(drawn[exact], "false");
  int carried = 0;
  for (int basket = 1000; basket < 1010; ++basket) {
    for (const int item : {0, 1}) shop.insert({basket, item, {basket, 0}, 399});
    const ShownWindow window = shop.read("stats").at(0);
    const Row shown = window.rows.at({}).at(0);
    const Row fresh = fresh_table(shop, "stats", window.range).at({}).at(0);
    for (const size_t column : {baskets, max_support, lines, utility})
      EXPECT_EQ(shown[column], fresh[column]);
    if (shown == fresh) break;

    ++carried;
    EXPECT_EQ(shown[mean], drawn[mean]);
    EXPECT_EQ(read_with_few_pieces("stats").at(0).rows, window.rows);
    const std::vector<Row> events = read_with_few_pieces("events").at(0).rows.at({});
    EXPECT_EQ(events, FreshAnswers(shop.source.batch_of_sales(shop.source.sales), shop.question)
                          .event_rows(std::stod(events.at(0)[threshold_of_event]), false));
    if (basket % 2 == 0) shop.refresh();
  }
  // Until a hundredth of the lines have changed.
  EXPECT_EQ(carried, static_cast<int>(shop.source.sales.size()) / 200);
}

// Reading the basket again gives, for its earlier batch, the very piece that is stored.
TEST_F(StreamAmending, ABasketThatSpansBatchesChangesAsAWhole) {
  shop.insert({1000, 0, {5, 0}, 50});
  trade(50);
  shop.insert({1000, 1, {5, 0}, 149});
  expect_all_fresh();
  for (const char* ending : {"top_k_items", "events"}) shop.views.reset(view_named(ending).place);
  shop.refresh();
  expect_all_fresh();
}

TEST_F(StreamAmending, AnEmptyCensusTakesItemsOfAnyKind) {
  shop.source.has_text_items = true;
  stream::Change change{Inspector(Batch()), Inspector(shop.source.batch_of_sales({{1, 7, {5, 0}, 100}}))};
  EXPECT_EQ(stream::amended(stream::Census(), change).items, change.come.batch().item_names);
}

}  // namespace
}  // namespace itemsets::testing
