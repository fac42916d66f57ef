// Random lives of a stream, in which every read is compared with mining the window's sales afresh.
#include "core/stream_history_model.hpp"
#include "core/top_k_support.hpp"

namespace itemsets::testing {
namespace {

using Kind = stream::Batching::Kind;
using Act = HistoryModel::Act;

struct Counts {
  HistoryModel::Counts history;
  std::map<std::string, int> amended;  // by view
  size_t spilled = 0;
};

class Life {
 public:
  Life(uint64_t seed, Kind kind, Counts& counts)
      : random_(seed), counts_(counts), history_(stream_, counts.history) {
    stream::Batching& batching = stream_.batching;
    batching.kind = kind;
    batching.baskets = between(random_, 1, 5);
    if (chance(random_, 80)) batching.window_size = between(random_, 1, 4);
    batching.follows_clock = kind == Kind::by_time && chance(random_, 30);
    batching.complete_batches = chance(random_, 25);
    batching.keep_history = between(random_, 1, 6);
    stream_.has_groups = chance(random_, 30);
    stream_.source.is_time = kind == Kind::by_time || chance(random_, 50);
    stream_.source.has_text_items = chance(random_, 50);
    // With this view, more batches are stored than the window has.
    stream_.views[view_named("movers").place] = chance(random_, 15);
    shop_ = random_shop(random_, 7);
    percent_fine_ = chance(random_, 30) ? between(random_, 1, 30) : 0;
    percent_spanning_ = chance(random_, 50) ? 25 : 0;
    step_ = kind == Kind::by_value ? 3 : 1;
    ask();
  }

  // Anything may happen to a small shop.
  void live(int steps) {
    for (int step = 0; step < steps && !::testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE(std::format("step {}", step));
      for (int deeds = between(random_, 1, 4); deeds > 0; --deeds) act();
      if (chance(random_, 50)) check_reads();
      if (chance(random_, 65)) refresh();
    }
  }

  // A window with many more itemsets than its reserves hold, which changes a little at a time.
  void trade(int steps) {
    constexpr size_t batches = 8;
    constexpr int baskets_in_batch = 15;
    stream::Batching& batching = stream_.batching;
    batching = {batching.kind, baskets_in_batch,
                batching.window_size ? std::optional(batches) : std::nullopt};
    stream_.views.reset(view_named("movers").place);
    shop_.items = between(random_, 9, 11);
    shop_.percent_present = between(random_, 25, 45);
    step_ = batching.kind == Kind::by_value ? batch_length : 1;
    for (size_t batch = 0; batch < batches; ++batch) {
      stream_.source.clock += batch_length;
      for (int basket = 0; basket < baskets_in_batch; ++basket) sell(stream_.source.clock);
    }
    stream_.refresh();
    for (int step = 0; step < steps && !::testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE(std::format("step {}", step));
      const int kind = between(random_, 0, 9);
      if (kind == 0) stream_.source.clock += batch_length;
      if (kind < 5) sell(stream_.source.clock);
      if (kind >= 5) mend(kind < 7);
      for (const char* ending : current_views) check_amended(ending);
      if (chance(random_, 40)) stream_.refresh();
    }
  }

  // Memory that holds only a few baskets. Statistics and events then come from a sample, and are left out.
  void outgrow_memory(int steps) {
    stream_.views.reset(view_named("movers").place);
    for (int step = 0; step < steps && !::testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE(std::format("step {}", step));
      const size_t memory = size_t{1} << between(random_, 8, 12);
      for (int deeds = between(random_, 1, 8); deeds > 0; --deeds) act();
      for (const char* ending : {"bundles", "partners"}) {
        stream_.views.set(view_named(ending).place);
        stream_.memory = SIZE_MAX;
        const Shown expected = stream_.read(ending);
        stream_.memory = memory;
        const Shown shown = stream_.read(ending);
        EXPECT_TRUE(std::ranges::equal(shown, expected, {}, &ShownWindow::rows, &ShownWindow::rows))
            << ending;
      }
      for (const char* ending : {"top_k", "top_k_items"}) expect_fresh(stream_, ending);
      if (chance(random_, 50)) stream_.refresh();
    }
    counts_.spilled += stream_.spill.written.size();
  }

 private:
  void ask() {
    stream::Question& question = stream_.question;
    ++question.meaning;
    question.scope = random_scope(random_, shop_.items);
    question.goal = random_goal(random_);
    // In tenths, and in percent.
    const auto scaled = [](int64_t part, int64_t whole) {
      return [=](int64_t units) { return std::max<int64_t>((part * units + whole - 1) / whole, 1); };
    };
    const Utility least = std::exchange(question.goal.min_utility, 1);
    question.min_utility = least > 1 ? scaled(least, 10) : stream::Question::Scaled();
    question.min_support_share =
        chance(random_, 20) ? scaled(between(random_, 1, 25), 100) : stream::Question::Scaled();
    question.max_basket_size.reset();
    if (chance(random_, 25)) question.max_basket_size = between(random_, 1, 5);
    question.stats_min_support.reset();
    if (chance(random_, 95)) question.stats_min_support = between(random_, 1, 2);
    question.events_k = chance(random_, 10) ? no_count_limit : between(random_, 0, 8);
    question.events_threshold = std::array{&closed::Statistics::low, &closed::Statistics::mean,
                                           &closed::Statistics::high}[between(random_, 0, 2)];
  }

  Decimal random_utility() {
    return {between(random_, shop_.lowest_utility, shop_.highest_utility),
            chance(random_, percent_fine_) ? between(random_, 1, 2) : 0};
  }

  void insert(const Sale& sale) {
    stream_.insert(sale);
    history_.note(Act::inserted, sale);
  }

  void erase_if(Act act, const std::function<bool(const Sale&)>& goes) {
    for (const Sale& sale : stream_.source.sales)
      if (goes(sale)) history_.note(act, sale);
    stream_.erase_if(goes);
  }

  void sell(int64_t at) {
    const int64_t basket = chance(random_, percent_spanning_)
                               ? std::max(last_basket_ - between(random_, 0, 6), 0)
                               : ++last_basket_;
    const GroupKey group = std::array<GroupKey, 3>{GroupKey(), "north",
                                                   "south"}[stream_.has_groups ? between(random_, 0, 2) : 0];
    for (const Line& line : random_lines(random_, shop_, 1))
      insert({basket, line.item, random_utility(), at / step_ * step_, group});
  }

  // Corrects or deletes a line or its basket, most often a recent one.
  void mend(bool deletes) {
    Sales& sales = stream_.source.sales;
    if (sales.empty()) return;
    const int last = static_cast<int>(sales.size()) - 1;
    Sale& sale = sales[last - between(random_, 0, between(random_, 0, last))];
    if (deletes) {
      erase_if(Act::deleted, [chosen = sale, whole = chance(random_, 40)](const Sale& other) {
        return other.basket == chosen.basket && (whole || other.item == chosen.item);
      });
    } else {
      sale.utility = random_utility();
      stream_.source.changed.insert(sale.basket);
      history_.note(Act::corrected, sale);
    }
  }

  void purge() {
    const std::set<int64_t> values = stream_.source.values_in({});
    if (values.empty()) return;
    const int64_t before = *values.begin() + between(random_, 1, chance(random_, 70) ? 8 : 40);
    erase_if(Act::purged, [&](const Sale& sale) { return sale.at < before; });
  }

  void act() {
    int64_t& clock = stream_.source.clock;
    const int kind = between(random_, 1, 100);
    if (kind <= 50) {
      clock += between(random_, 0, chance(random_, 90) ? 5 : 30);
      sell(clock);
    } else if (kind <= 66) {
      sell(clock - between(random_, 0, chance(random_, 70) ? 15 : 60));
    } else if (kind <= 68) {
      sell(clock + between(random_, 1, 25));
    } else if (kind <= 82) {
      mend(kind <= 74);
    } else if (kind <= 88) {
      purge();
    } else if (kind <= 89) {
      erase_if(Act::deleted,
               [from = clock - between(random_, 0, 25)](const Sale& sale) { return sale.at >= from; });
    } else if (kind <= 94) {
      clock += between(random_, 1, 15);
    } else if (kind <= 96) {
      stream_.distrust();
    } else if (kind <= 97) {
      stream_.restore_from_dump();
    } else {
      ask();
      if (chance(random_, 50)) stream_.distrust();
    }
  }

  void refresh() {
    if (chance(random_, 25)) stream_.kept.trim([] { return true; });
    const auto has_time = [&] { return chance(random_, 90); };
    stream_.refresh(chance(random_, 25) ? between(random_, 2, 3) : SIZE_MAX, has_time);
    history_.refreshed();
    check_storage();
  }

  // Every record belongs to something that is still kept.
  void check_storage() const {
    const stream::History history = stream::History::in(stream_.store);
    EXPECT_LE(history.windows.size(), stream_.batching.keep_history);
    for (const stream::Address& address : stream_.store.records | std::views::keys) {
      if (address.shelf < stream::Shelf::first_answers || address.shelf >= stream::Shelf::state) continue;
      EXPECT_TRUE(std::ranges::contains(history.windows, address.slot, &stream::KeptWindow::id));
    }
  }

  static Table previous_columns(const Table& rows, const Table& earlier, bool with_is_new) {
    Table previous;
    for (const auto& [group, own] : rows) {
      const std::vector<Row> before = earlier.contains(group) ? earlier.at(group) : std::vector<Row>();
      for (const Row& row : own) {
        const auto found = std::ranges::find(before, row[1], [](const Row& other) { return other[1]; });
        Row& cells = previous[group].emplace_back(1, found == before.end() ? "null" : found->front());
        if (with_is_new) cells.push_back(cell_text(found == before.end()));
      }
    }
    return previous;
  }

  void check_reads() {
    history_.check();
    std::optional<GroupKey> only_group;
    if (stream_.has_groups && chance(random_, 30)) only_group = "north";
    const Shown history = stream_.read("top_k_history");
    const ShownWindow* before = history.size() < 2 ? nullptr : &history[history.size() - 2];
    if (before != nullptr && before->range.high != history.back().last_batch) before = nullptr;
    // Where late values take the place of a deleted one, only a read that looks further back misses it.
    const bool has_lost_a_value = stream_.batching.kind == Kind::by_value && before != nullptr &&
                                  before->range.low &&
                                  stream_.source.first_value(before->range) != before->range.low;
    for (const std::string_view ending : current_views) {
      const Shown shown = expect_fresh(stream_, ending, only_group);
      if (shown.empty() || has_lost_a_value) continue;
      const ShownWindow& window = shown[0];
      if (ending == "top_k") {
        EXPECT_EQ(window.previous,
                  previous_columns(window.rows, before != nullptr ? before->rows : Table(), false));
      } else if (ending == "events" && before != nullptr && history_.must_follow(*before)) {
        EXPECT_EQ(window.previous,
                  previous_columns(window.rows, fresh_table(stream_, ending, before->range), true));
      }
    }
  }

  // A new answer was amended if a process that has kept nothing gave it without most of the stored lines.
  void check_amended(const char* ending) {
    stream_.kept.trim([] { return true; });
    stream_.store.pieces_fetched = 0;
    const Shown shown = expect_fresh(stream_, ending);
    const Shown stored = shown_in(stream_.store, view_named(ending));
    if (!stream_.has_groups && !shown.empty() && !stored.empty() && shown[0].rows != stored[0].rows &&
        2 * stream_.store.pieces_fetched < stream_.store.count_on(stream::Shelf::pieces))
      ++counts_.amended[ending];
  }

  Random random_;
  Counts& counts_;
  MemoryStream stream_;
  HistoryModel history_;
  Shop shop_{};
  int percent_fine_ = 0;
  int percent_spanning_ = 0;
  int64_t step_ = 1;  // between the values of order_by
  int last_basket_ = 0;
};

class StreamModel : public ::testing::TestWithParam<Kind> {};

TEST_P(StreamModel, ReadsAndHistoryFollowTheSales) {
  const int lives = cases(12);
  Counts counts;
  for (int seed = 0; seed < lives && !HasFailure(); ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    Life(3 * seed + std::to_underlying(GetParam()), GetParam(), counts).live(30);
  }
  EXPECT_GT(counts.history.followed, lives);
  EXPECT_GT(counts.history.stayed, lives);
}

TEST_P(StreamModel, AmendedAnswersEqualFreshOnes) {
  const int lives = cases(6);
  Counts counts;
  for (int seed = 0; seed < lives && !HasFailure(); ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    Life(3 * seed + std::to_underlying(GetParam()), GetParam(), counts).trade(10);
  }
  for (const char* ending : {"top_k", "top_k_items"}) EXPECT_GT(counts.amended[ending], lives / 2) << ending;
}

TEST_P(StreamModel, WindowsLargerThanMemoryGiveTheSameAnswers) {
  Counts counts;
  for (int seed = 0; seed < cases(6) && !HasFailure(); ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    Life(3 * seed + std::to_underlying(GetParam()), GetParam(), counts).outgrow_memory(15);
  }
  EXPECT_GT(counts.spilled, 0U);
}

std::string name_of_kind(const ::testing::TestParamInfo<Kind>& test) {
  return std::array{"ByTime", "ByCount", "ByValue"}[std::to_underlying(test.param)];
}

INSTANTIATE_TEST_SUITE_P(Batches, StreamModel,
                         ::testing::Values(Kind::by_time, Kind::by_count, Kind::by_value), name_of_kind);

}  // namespace
}  // namespace itemsets::testing
