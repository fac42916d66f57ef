// One miner follows a long stream, with all that it keeps between windows.
#include <gtest/gtest.h>

#include "core/top_k_support.hpp"

namespace itemsets::testing {
namespace {

// A shop whose catalogue moves on, and whose best sellers change now and then.
class Stream {
 public:
  explicit Stream(Random& random)
      : random_(random),
        shop_(random_shop(random, 1)),
        staples_(chance(random, 40) ? between(random, 2, 30) : 0),
        most_baskets_(chance(random, 30) ? 1 : between(random, 2, 25)),
        drift_(chance(random, 40) ? between(random, 1, 6) : 0),
        unit_(chance(random, 15) ? turnover_limit / 20'000'000 + 1 : 1),
        key_step_(chance(random, 30) ? 400'000 : 1) {
    shop_.items = between(random, 10, chance(random, 50) ? 40 : 700);
  }

  Lines next_batch() {
    const int baskets = between(random_, 1, most_baskets_);
    first_item_ += chance(random_, 3) ? 20 * drift_ : drift_;
    Lines lines = wide_lines(random_, shop_, baskets, first_basket_, 9);
    // Such a batch is all that `excluding` may leave out.
    const bool is_of_one_item = chance(random_, 5);
    for (Line& line : lines) line.item = is_of_one_item ? 0 : line.item + (line.item > 5 ? first_item_ : 0);
    if (staples_ > 0 && !is_of_one_item)
      for (const Line& line :
           random_lines(random_, {staples_, 150 / staples_, shop_.lowest_utility, shop_.highest_utility},
                        baskets, first_basket_))
        lines.push_back({line.basket, -1 - line.item, line.utility});
    const Utility factor = chance(random_, 5) ? 10 * unit_ : unit_;
    for (Line& line : lines) line = {line.basket * key_step_ % 1'000'003, line.item, line.utility * factor};
    first_basket_ += baskets;
    return lines;
  }

 private:
  Random& random_;
  Shop shop_;
  int staples_;
  int most_baskets_;
  int drift_;
  Utility unit_;
  int64_t key_step_;  // a large one mingles the keys of the batches
  int first_basket_ = 0;
  int first_item_ = 0;
};

// Mostly by one batch. Some slides are large, and some batches leave from the middle or the end.
void slide(Random& random, std::vector<Lines>& window, int size, Stream& stream) {
  const int stride = window.empty() ? size : chance(random, 85) ? 1 : between(random, 0, size);
  const bool in_order = chance(random, 85);
  for (int left = stride; left > 0 && !window.empty(); --left)
    window.erase(window.begin() + (in_order ? 0 : between(random, 0, static_cast<int>(window.size()) - 1)));
  if (!window.empty() && chance(random, 5)) return;
  while (std::ssize(window) < size) window.push_back(stream.next_batch());
}

void follow_a_stream(int seed) {
  SCOPED_TRACE(seed);
  Random random(seed);
  Stream stream(random);
  const int size = between(random, 3, 40);
  Scope scope = chance(random, 50) ? random_scope(random, 5) : Scope{};
  Goal goal{.k = static_cast<uint64_t>(between(random, 1, 60))};
  Miner miner;
  std::vector<Lines> window;
  for (int step = 0; step < 40; ++step) {
    slide(random, window, size, stream);
    if (chance(random, 10)) {
      goal = random_goal(random);
      goal.k = std::min<uint64_t>(goal.k, 300);
      goal.closed = goal.closed && chance(random, 50);
    }
    if (chance(random, 3)) scope.min_size = between(random, 1, std::min(scope.max_size, 3U));
    if (chance(random, 10)) scope.containing = random_scope(random, 20).containing;
    // The batches that earn ten times as much then have a decimal place less.
    const Bytes bytes = value_of(window, 1);
    miner.load(Value(bytes), scope);
    if (chance(random, 5)) continue;
    Miner published;
    published.load(Value(bytes), {Algorithm::vert_naive, scope.min_size, scope.max_size, scope.containing,
                                  scope.excluding});
    ASSERT_EQ(found_in(miner.search(goal)), found_in(published.search(goal))) << "step " << step;
  }
}

TEST(Slides, OfEverySizeMatchThePublishedSearch) {
  for (int seed = 0; seed < cases(40) && !HasFailure(); ++seed) follow_a_stream(seed);
}

// Large enough that every step of a slide is shared among the threads.
TEST(Slides, ThreadsDoNotChangeTheAnswers) {
  for (int seed = 0; seed < cases(2); ++seed) {
    Random random(seed);
    std::vector<Lines> window;
    Miner team;
    const Goal goal{.k = 100};
    for (int step = 0; step < 8; ++step) {
      window.push_back(seed % 2 == 0 ? wide_lines(random, {900, 0, -2, 9}, 2000, 2000 * step, 12)
                                     : random_lines(random, {14, 70, -1, 9}, 4500, 5000 * step));
      if (window.size() < 6) continue;
      const Bytes bytes = value_of(window);
      window.erase(window.begin());
      Miner alone;
      alone.load(Value(bytes), {});
      const auto expected = found_in(alone.search(goal));
      const WithThreads threads(between(random, 2, 8));
      team.load(Value(bytes), {});
      ASSERT_EQ(found_in(team.search(goal)), expected) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace itemsets::testing
