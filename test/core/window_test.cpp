// What a window keeps from slide to slide: its sums, its lists, and the trees that follow them.
#include <gtest/gtest.h>

#include <numeric>

#include "core/top_k_support.hpp"
#include "core/topk/closure.hpp"
#include "core/topk/engine/item_tree.hpp"

namespace itemsets::testing {
namespace {

Window window_for(uint32_t max_size, Reordering reordering) {
  return Window({NameKind::integer, NameKind::integer, 0, max_size, {}, reordering});
}

Window::Change slide(Window& window, const std::vector<Lines>& parts) {
  const Bytes bytes = value_of(parts);
  return window.slide_to(Value(bytes));
}

// The batch, the basket's first line, and the line.
using Place = std::tuple<const LineStore*, uint32_t, uint32_t>;

// Each list has every line of its item, in order, and a reach that no itemset passes.
void check_lists(const Window& window) {
  std::vector<std::vector<Place>> expected(window.sums().size());
  for (const auto& batch : window.batches())
    for (size_t basket = 0; basket < batch->basket_count(); ++basket)
      for (uint32_t line = batch->starts[basket]; line < batch->starts[basket + 1]; ++line)
        expected[batch->ranks[line]].emplace_back(batch.get(), batch->starts[basket], line);
  for (const Rank rank : window.lists().ranks()) {
    std::vector<Place> places;
    Utility reach = 0;
    for (const auto& [lines, occurrences] : window.lists().runs_of(rank)) {
      for (const Occurrence occurrence : occurrences) {
        places.emplace_back(lines, occurrence.first_line, occurrence.line);
        reach += lines->reach_of(occurrence);
        std::vector<Utility> earlier(&lines->utilities[occurrence.first_line],
                                     &lines->utilities[occurrence.line]);
        std::ranges::sort(earlier, std::greater());
        earlier.resize(std::min<size_t>(earlier.size(), window.options().max_size - 1));
        std::erase_if(earlier, [](Utility utility) { return utility < 0; });
        ASSERT_GE(lines->reach_of(occurrence),
                  std::reduce(earlier.begin(), earlier.end(), lines->utilities[occurrence.line]));
      }
    }
    ASSERT_EQ(places, expected[rank]);
    ASSERT_EQ(places.size(), window.sums()[rank].support);
    ASSERT_EQ(reach, window.sums()[rank].reach);
  }
}

TEST(Window, ListsOpenedAtAnyTimeHoldEveryLineOfTheirItems) {
  for (int seed = 0; seed < cases(40); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Window window =
        window_for(chance(random, 50) ? no_size_limit : between(random, 1, 4), Reordering::when_drifted);
    const int longest = seed % 10 == 0 ? 1500 : 30;
    std::vector<Lines> parts;
    for (int step = 0; step < 15; ++step) {
      while (!parts.empty() && chance(random, 40))
        parts.erase(parts.begin() + between(random, 0, static_cast<int>(parts.size()) - 1));
      // The catalogue grows, so some items are in the newest batches alone.
      parts.push_back(wide_lines(random, {(step + 4) * longest, 0, -5, 20},
                                 between(random, 1, 3000 / longest), 1000 * step, longest));
      slide(window, parts);
      const int rank_count = std::ssize(window.sums());
      const int lowest = chance(random, 50) ? 0 : std::max(rank_count - 5, 0);
      Vector<Rank> ranks(between(random, 0, 20));
      for (Rank& rank : ranks) rank = between(random, lowest, rank_count - 1);
      window.open_lists(ranks);
      ASSERT_TRUE(std::ranges::all_of(ranks, [&](Rank rank) { return window.lists().has(rank); }));
      ASSERT_NO_FATAL_FAILURE(check_lists(window)) << "step " << step;
    }
  }
}

TEST(Window, DenseBasketsAreSortedOnlyForAList) {
  Random random(1);
  Window window = window_for(no_size_limit, Reordering::when_drifted);
  std::vector<Lines> parts;
  for (int step = 0; step < 6; ++step) {
    if (parts.size() == 3) parts.erase(parts.begin());
    parts.push_back(random_lines(random, {70, 50, -5, 20}, 40, 1000 * step));
    slide(window, parts);
  }
  ASSERT_FALSE(window.is_sorted());
  const Vector<ItemSums> unsorted = window.sums();

  window.open_lists(ranks_below(unsorted.size()));
  ASSERT_TRUE(window.is_sorted());
  ASSERT_NO_FATAL_FAILURE(check_lists(window));
  for (const auto& [before, after] : std::views::zip(unsorted, window.sums())) {
    EXPECT_EQ(std::tie(before.utility, before.support), std::tie(after.utility, after.support));
    EXPECT_GE(before.reach, after.reach);
    EXPECT_LE(before.losses, after.losses);
  }
}

// Enough checks of one rarest item that they go by bitmaps, of more than one word.
TEST(ClosureCheck, MatchesTheDefinition) {
  Random random(1);
  Window window = window_for(no_size_limit, Reordering::never);
  slide(window, {random_lines(random, {30, 70, 1, 9}, 200)});
  window.open_lists(ranks_below(window.sums().size()));
  const WindowBatch& batch = *window.batches()[0];
  ClosureCheck check;
  std::array<int, 2> outcomes{};
  for (int round = 0; round < 1000; ++round) {
    const Rank rarest = 20 + round / 100;
    Vector<Rank> itemset = ranks_below(rarest);
    std::erase_if(itemset, [&](Rank /*rank*/) { return chance(random, 60); });
    itemset.push_back(rarest);
    Vector<Count> supports(window.sums().size(), 0);
    for (const auto [first, end] : batch.starts | std::views::pairwise) {
      const std::span basket(&batch.ranks[first], &batch.ranks[end]);
      if (!std::ranges::includes(basket, itemset)) continue;
      for (const Rank rank : basket) ++supports[rank];
    }
    if (supports[rarest] == 0) continue;
    const bool is_closed = std::ranges::count(supports, supports[rarest]) == std::ssize(itemset);
    ASSERT_EQ(check.is_closed(window, itemset, supports[rarest]), is_closed) << "round " << round;
    ++outcomes[is_closed ? 1 : 0];
  }
  EXPECT_GT(std::ranges::min(outcomes), 100);
}

TEST(Window, WeightsAreOrderedWithinAPercentAndACrowdOfThemExactly) {
  Random random(1);
  constexpr Utility crowded = 1 << 20;
  Vector<Utility> weights(10'000);
  for (Utility& weight : weights)
    weight = chance(random, 50) ? crowded + between(random, 0, 100) : between(random, 0, crowded / 2);
  Vector<uint32_t> order = heaviest_first(weights);
  for (size_t at = 1; at < order.size(); ++at) {
    const Utility before = weights[order[at - 1]];
    ASSERT_LE(weights[order[at]], before + (before < crowded ? before / 100 : 0));
  }
  std::ranges::sort(order);
  EXPECT_EQ(std::unique(order.begin(), order.end()) - order.begin(), std::ssize(weights));
}

// The itemsets of two or more items that end with the last rank, and have at least some utility.
class LastItem {
 public:
  LastItem(uint32_t max_size, const std::vector<Lines>& parts)
      : window(window_for(max_size, Reordering::never)), max_size_(max_size) {
    slide(window, parts);
    rank = window.sums().size() - 1;
    window.open_lists({&rank, 1});
  }

  std::unique_ptr<ItemTree> tree(const ItemTree::Limits& limits) const {
    const Goal goal;
    Leaderboard board(window, goal);
    return ItemTree::grown({window, goal, 2, max_size_, {}, board}, rank, limits);
  }

  // Nothing if the tree does not reach down so far.
  std::optional<std::vector<Found>> offered_by(ItemTree& tree, const Goal& goal) const {
    Leaderboard board(window, goal);
    const Task task{window, goal, 2, max_size_, {}, board};
    if (!tree.is_complete(task)) return std::nullopt;
    tree.offer_nodes(task);
    return found_in(board.answer());
  }

  std::vector<Found> expected(const std::vector<Lines>& parts, const Goal& goal) const {
    return by_brute_force(joined(parts), {Algorithm::engine, 2, max_size_, {window.names().text(rank)}, {}},
                          goal);
  }

  Window window;
  Rank rank;

 private:
  uint32_t max_size_;
};

TEST(ItemTree, FollowsSlidesUntilItMustBeGrownAgain) {
  int followed = 0;
  int regrown = 0;
  for (int seed = 0; seed < cases(30); ++seed) {
    Random random(seed);
    const Shop shop{7, 60, chance(random, 50) ? 1 : -8, 20};
    std::vector<Lines> parts;
    parts.reserve(10);
    for (int part = 0; part < 10; ++part) parts.push_back(random_lines(random, shop, 4, 10 * part));
    LastItem last(chance(random, 50) ? no_size_limit : between(random, 2, 4), parts);
    ASSERT_EQ(last.rank + 1, shop.items);
    std::unique_ptr<ItemTree> tree;
    for (int step = 10; step < 25; ++step) {
      parts.erase(parts.begin() + between(random, 0, 9));
      parts.push_back(random_lines(random, shop, 4, 10 * step));
      const Window::Change change = slide(last.window, parts);
      ASSERT_TRUE(change.is_small());
      const Goal goal{
          .k = no_count_limit, .min_support = 1 + random() % 4, .min_utility = between(random, 100, 400)};
      std::optional<std::vector<Found>> found;
      if (tree) {
        tree->follow(change.shifts[0].departed, -1);
        tree->follow(change.shifts[0].arrived, 1);
        found = last.offered_by(*tree, goal);
        ++(found ? followed : regrown);
      }
      if (!found) {
        tree = last.tree({goal.min_utility, SIZE_MAX, SIZE_MAX});
        found = last.offered_by(*tree, goal);
      }
      ASSERT_EQ(found, last.expected(parts, goal)) << "seed " << seed << ", step " << step;
    }
  }
  EXPECT_GT(followed, 30);
  EXPECT_GT(regrown, 30);
}

TEST(ItemTree, IsRefusedPastEachLimit) {
  const auto one_basket_of = [](int size) {
    Lines lines;
    for (int item = 0; item < size; ++item) lines.push_back({0, item, 1});
    return LastItem(no_size_limit, {lines});
  };
  const LastItem ten = one_basket_of(10);
  EXPECT_NE(ten.tree({1, 100'000, 100'000}), nullptr);
  EXPECT_EQ(ten.tree({1, 500, 100'000}), nullptr);
  EXPECT_EQ(ten.tree({1, 100'000, 500}), nullptr);
  // Only the whole basket has that much utility, so the tree is one path.
  EXPECT_NE(one_basket_of(60).tree({60, SIZE_MAX, SIZE_MAX}), nullptr);
  EXPECT_EQ(one_basket_of(5000).tree({5000, SIZE_MAX, SIZE_MAX}), nullptr);
}

}  // namespace
}  // namespace itemsets::testing
