#include "core/topk/engine/engine.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"
#include "core/topk/closure.hpp"
#include "core/topk/engine/head_start.hpp"

namespace itemsets {
namespace {

// Items sold in one basket alone can stand in for each other. So one that enough others of its basket outrank
// is in no itemset that places, and an order of thousands of equal lines needs only a few searches.
void drop_outranked_rarities(const Task& task, Vector<uint32_t>& lists) {
  if (task.goal.closed || task.goal.with_ties || task.goal.k >= lists.size() || task.max_size >= lists.size())
    return;
  const Window& window = task.window;
  const std::span<const Rank> ranks = window.lists().ranks();
  const auto basket_of = [&](uint32_t list) {
    const Run& run = window.lists().runs_of(ranks[list])[0];
    return run.lines->ranks.data() + run.occurrences[0].first_line;
  };
  const auto first = std::partition(lists.begin(), lists.end(),
                                    [&](uint32_t list) { return window.sums()[ranks[list]].support > 1; });
  std::sort(first, lists.end(), [&](uint32_t left, uint32_t right) {
    checkpoint();
    if (basket_of(left) != basket_of(right)) return std::less()(basket_of(left), basket_of(right));
    const Utility lead = window.sums()[ranks[left]].utility - window.sums()[ranks[right]].utility;
    return lead != 0 ? lead > 0 : window.names()[ranks[left]] < window.names()[ranks[right]];
  });
  const Rank* basket = nullptr;
  size_t better = 0;
  auto kept = first;
  for (const uint32_t list : std::span(first, lists.end())) {
    better = std::exchange(basket, basket_of(list)) == basket_of(list) ? better + 1 : 0;
    if (better < task.goal.k + task.max_size) *kept++ = list;
  }
  lists.erase(kept, lists.end());
}

// A dense row holds every column, so it beats a list of lines only while one cell in so many is filled.
constexpr uint64_t sparsest = 8;
// Fewer leading items are searched one by one in less time than it takes to sign the baskets.
constexpr Rank least_table_columns = 4;
// Up to so many leading items, baskets merge into few rows whatever the threshold.
constexpr Rank narrow_table_columns = 24;
// So few baskets are searched in less time than a head start takes.
constexpr Count few_baskets = 64;

// How far the k-th utility is taken to fall in a slide, as a share of itself. Too low a guess costs a little,
// and too high a guess a second search, so each errs on the low side.
constexpr double fall_per_changed_share = 0.2;
constexpr double least_fall = 1.0 / 32;
constexpr double fall_per_last_fall = 1.5;  // large slides show trends
constexpr double fall_of_second_guess = 0.15;

// Trees may take about as much memory as the window does, but never what the search itself needs.
constexpr size_t tree_bytes_per_line = 32;
constexpr size_t tree_bytes_of_any_window = 1 << 20;
constexpr size_t free_bytes_per_tree_byte = 8;

// The leading items are searched together while they are common enough that baskets cut down to them merge.
Rank count_leading_items(const Task& task) {
  const Vector<ItemSums>& items = task.window.sums();
  Rank count = 0;
  uint64_t lines = 0;
  for (Rank rank = 0; rank < std::min(items.size(), max_dense_columns); ++rank) {
    const ItemSums& sums = items[rank];
    lines += sums.support;
    if (lines * sparsest >= uint64_t{rank + 1} * task.window.basket_count() &&
        sums.reach >= task.board.threshold())
      count = rank + 1;
  }
  return count;
}

void offer_single_items(const Task& task, Rank first, Rank end) {
  if (task.min_size > 1) return;
  for (Rank rank = first; rank < end; ++rank) {
    const ItemSums& sums = task.window.sums()[rank];
    if (task.board.may_place({sums.utility, 1}) && sums.support >= task.goal.min_support &&
        (!task.goal.closed || ClosureCheck().is_closed(task.window, {&rank, 1}, sums.support)))
      task.board.offer({{rank}, sums.utility, sums.support, {}});
  }
}

// The baskets that hold all the required items, which make up their prefix.
SparseTable baskets_with_required_items(const Task& task) {
  SparseTable table;
  table.ranks = ranks_below(task.window.sums().size());
  for (const Run& run : task.window.lists().runs_of(task.required.back())) {
    const WindowBatch& batch = batch_of(run);
    for (const Occurrence occurrence : run.occurrences) {
      checkpoint();
      const std::span ranks(&batch.ranks[occurrence.first_line],
                            &batch.ranks[batch.end_of_basket(occurrence)]);
      if (!std::ranges::includes(ranks, task.required)) continue;
      Utility prefix = 0;
      auto required = task.required.begin();
      for (size_t at = 0; at < ranks.size(); ++at) {
        const Utility utility = batch.utilities[occurrence.first_line + at];
        if (required != task.required.end() && *required == ranks[at]) {
          prefix += utility;
          ++required;
        } else {
          table.add_line(ranks[at], utility);
        }
      }
      table.end_row({prefix, signature_of(ranks)});
    }
  }
  table.end_rows();
  return table;
}

}  // namespace

void Engine::follow(const Window& window, const Window::Change& change, bool same_sizes) {
  team_.resize(worker_count());
  if (change.share > 0) changed_share_ = change.share;
  if (!same_sizes) last_threshold_ = 0;
  if (change.reordered || !same_sizes) {
    bounds_.clear();
    forget_small_slides();
    return;
  }
  if (change.departed.empty() && change.arrived.empty()) return;
  if (!change.is_small()) forget_small_slides();
  slides_are_small_ = change.is_small();
  bounds_.follow(window, change, last_threshold_, team_);

  if (leading_table_ && leading_table_->dense().row_count() > window.basket_count()) leading_table_.reset();
  if (!leading_table_) return;
  sign(change.arrived);
  leading_table_->follow<-1>(change.departed);
  leading_table_->follow<1>(change.arrived);
}

std::array<Utility, 3> Engine::guesses() const {
  if (changed_share_ >= 1) return {};
  const double fall = std::max({fall_per_changed_share * changed_share_, least_fall,
                                slides_are_small_ ? 0 : fall_per_last_fall * last_fall_});
  const auto after = [&](double share) {
    return static_cast<Utility>(static_cast<double>(last_threshold_) * (1 - share));
  };
  return {after(fall), slides_are_small_ ? after(fall + fall_of_second_guess) : 0, 0};
}

void Engine::remember_threshold(Utility threshold) {
  last_fall_ = 1 - static_cast<double>(threshold) / static_cast<double>(std::max(last_threshold_, threshold));
  last_threshold_ = threshold;
}

void Engine::forget_small_slides() {
  if (!std::exchange(slides_are_small_, false)) return;
  leading_table_.reset();
  bounds_.drop_trees();
}

void Engine::search(Window& window, const Task& task) {
  team_.resize(worker_count());
  if (task.goal.closed) forget_small_slides();
  if (!task.required.empty()) {
    window.open_lists(task.required.last(1));
    return leader_.run(task, task.required, baskets_with_required_items(task), team_);
  }
  // Telling whether a common item is closed may read most of the window, so those wait for a threshold.
  const Rank waiting = task.goal.closed && task.max_size > 1 ? count_leading_items(task) : 0;
  offer_single_items(task, waiting, window.sums().size());
  if (task.max_size == 1) return;
  Task larger = task;
  larger.min_size = std::max(task.min_size, 2U);
  const Rank first = std::max(search_leading_items(window, larger), 1U);
  offer_single_items(task, 0, waiting);
  open_lists(window, larger, first);
  search_item_by_item(larger, first);
}

Rank Engine::search_leading_items(Window& window, const Task& task) {
  if (leading_table_) {
    leader_.run(task, leading_table_->dense(), team_);
    return leading_table_->dense().ranks.size();
  }
  Rank count = count_leading_items(task);
  if (count < (slides_are_small_ ? 2 : least_table_columns)) return 0;
  window.sign_baskets();
  const bool is_wide = count > narrow_table_columns && window.basket_count() > few_baskets;
  if (is_wide) {
    take_head_start(task, count);
    count = count_leading_items(task);
    if (count < 2) return 0;
  } else if (slides_are_small_) {
    // The table is searched on every slide, so the less common of its items are better off with trees.
    while (count > staple_ranks && window.sums()[count - 1].support < window.basket_count() / sparsest)
      --count;
    leading_table_ = std::make_unique<LiveTable>(count);
    leading_table_->follow<1>(window.batches());
    return search_leading_items(window, task);
  }
  leader_.run(task, count, team_);
  return count;
}

// Opening lists reads the whole window, so those that may soon be needed are opened too.
void Engine::open_lists(Window& window, const Task& task, Rank first) {
  const Utility threshold = task.board.threshold();
  const Utility near_threshold = window.lists().ranks().empty() ? threshold : threshold / 2 + 1;
  Vector<Rank> ranks;
  std::optional<Rank> first_needed;
  for (Rank rank = first; rank < window.sums().size(); ++rank) {
    if (window.lists().has(rank)) continue;
    const ItemSums& sums = window.sums()[rank];
    if (sums.reach < near_threshold || sums.support < task.goal.min_support) continue;
    ranks.push_back(rank);
    if (!first_needed && sums.reach >= threshold) first_needed = rank;
  }
  // A new item is found without reading the older batches.
  if (first_needed >= window.batches().front()->rank_count)
    ranks.erase(ranks.begin(), std::ranges::find(ranks, *first_needed));
  if (first_needed) window.open_lists(ranks);
  bounds_.add_new_lists(window);
}

void Engine::search_item_by_item(const Task& task, Rank first) {
  const std::span<const Rank> ranks = task.window.lists().ranks();
  const Utility threshold = task.board.threshold();
  Vector<uint32_t> lists;
  size_t lines = 0;
  // Where bounds are about equal this order stands, and a huge basket's last item finds its best itemsets.
  for (uint32_t list = ranks.size(); list-- > 0;) {
    if (bounds_[list].highest() < threshold || ranks[list] < first) continue;
    const Count support = task.window.sums()[ranks[list]].support;
    if (support < task.goal.min_support) continue;
    lists.push_back(list);
    lines += bounds_[list].tree ? 1 : support;
  }
  drop_outranked_rarities(task, lists);
  if (slides_are_small_) {
    const size_t held = bounds_.tree_bytes();
    const size_t allowed = std::min(tree_bytes_per_line * task.window.line_count() + tree_bytes_of_any_window,
                                    (held + spare_bytes()) / free_bytes_per_tree_byte);
    tree_bytes_left_ = static_cast<int64_t>(allowed) - static_cast<int64_t>(held);
  }
  // The last window's winners come first, so the threshold rises at once.
  Vector<Utility> highest(lists.size());
  std::ranges::transform(lists, highest.begin(), [&](uint32_t list) { return bounds_[list].highest(); });
  const Vector<uint32_t> order = heaviest_first(highest);
  const auto search_one = [&](unsigned worker, size_t index) {
    const uint32_t list = lists[order[index]];
    search_item(task, ranks[list], bounds_[list], team_[worker]);
  };
  parallel_for(order.size(), search_one, lines);
}

void Engine::search_item(const Task& task, Rank rank, ItemBound& known, Search& search) {
  const auto may_place = [&](Utility bound) { return task.board.may_place({bound, task.min_size}); };
  if (!may_place(known.highest())) return;
  if (known.tree) {
    ++known.tree_credit;
    if (known.tree->is_complete(task)) return known.tree->offer_nodes(task);
    tree_bytes_left_ += static_cast<int64_t>(known.tree->bytes());
    known.tree.reset();
  }
  if (known.passed_screen && plant_tree(task, rank, known)) return;

  const Screen::Result* screened = nullptr;
  // A lone basket is offered whole, with no screen.
  if (may_place(known.outside) && task.window.sums()[rank].support > 1) {
    screened = &search.screen_item(rank, task.window.lists().runs_of(rank), task.min_size - 1,
                                   task.board.threshold(), task.goal.min_support);
    known.outside = std::min(known.outside, screened->best_outside);
  }
  const bool passed_before = std::exchange(known.passed_screen, may_place(known.highest()));
  if (!known.passed_screen || (!passed_before && plant_tree(task, rank, known))) return;

  const bool staples_only = !may_place(known.outside);
  const Utility highest = screened != nullptr ? search.run_screened(task, rank, *screened)
                          : staples_only      ? search.run_with_staples(task, rank)
                                              : search.run(task, rank);
  if (task.goal.closed) return;
  known.inside = std::min(known.inside, highest);
  if (!staples_only) known.outside = std::min(known.outside, highest);
}

// Returns whether the item now has a tree, which has offered its itemsets.
bool Engine::plant_tree(const Task& task, Rank rank, ItemBound& known) {
  // An item with fewer baskets is searched in about the time that a tree takes to keep.
  constexpr Count least_support = 8;
  // Growing a tree may cost as much as so many searches.
  constexpr int most_cost = 8;
  // An item whose tree grew too large is unlikely to change soon, and waits for so many searches.
  constexpr int cost_of_failure = 64;
  // Each slide costs its share of growing the tree again, which must stay below this share of a search.
  constexpr double most_upkeep = 0.75;
  // A tree reaches one part in so many below the threshold, so that it outlasts some slides.
  constexpr Utility margin_parts = 5;
  // A search's cost in lines: most of a short row's is in fetching it, and columns go several at a step.
  constexpr size_t steps_per_row = 12;
  constexpr size_t columns_per_step = 4;
  const Utility threshold = task.board.threshold();
  const Count support = task.window.sums()[rank].support;
  const int64_t bytes_left = tree_bytes_left_;
  if (!slides_are_small_ || support < least_support || bytes_left <= 0 || ++known.tree_credit < 0)
    return false;
  size_t steps = rank / columns_per_step + steps_per_row * support;
  for (const Run& run : task.window.lists().runs_of(rank))
    for (const Occurrence occurrence : run.occurrences) steps += occurrence.lines_before();
  steps = static_cast<size_t>(static_cast<double>(steps) *
                              std::min<double>(most_cost, most_upkeep / changed_share_));
  known.tree = ItemTree::grown(
      task, rank, {threshold - threshold / margin_parts, steps, static_cast<size_t>(bytes_left)});
  known.tree_credit = std::min(known.tree_credit, most_cost) - (known.tree ? most_cost : cost_of_failure);
  if (!known.tree) return false;
  tree_bytes_left_ -= static_cast<int64_t>(known.tree->bytes());
  known.tree->offer_nodes(task);
  return true;
}

}  // namespace itemsets
