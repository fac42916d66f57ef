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

constexpr uint64_t sparsest = 8;

// The leading items are searched together while they are common enough that baskets cut down to them merge.
Rank count_leading_items(const Task& task) {
  const Vector<ItemSums>& items = task.window.sums();
  Rank count = 0;
  uint64_t lines = 0;
  for (Rank rank = 0; rank < std::min(items.size(), DenseTable::max_columns); ++rank) {
    const ItemSums& sums = items[rank];
    lines += sums.support;
    if (lines * sparsest >= uint64_t{rank + 1} * task.window.basket_count() &&
        sums.reach >= task.board.threshold())
      count = rank + 1;
  }
  return count;
}

void offer_single_items(const Task& task) {
  const Vector<ItemSums>& items = task.window.sums();
  for (Rank rank = 0; rank < items.size(); ++rank) {
    const ItemSums& sums = items[rank];
    if (task.board.may_place({sums.utility, 1}) && sums.support >= task.goal.min_support &&
        (!task.goal.closed || is_closed(task.window, {&rank, 1})))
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
    ceilings_.clear();
    forget_small_slides();
    return;
  }
  if (change.departed.empty() && change.arrived.empty()) return;
  if (!change.is_small()) forget_small_slides();
  slides_are_small_ = change.is_small();
  ceilings_.follow(window, change, last_threshold_, team_);

  if (leading_table_ && leading_table_->dense().row_count() > window.basket_count()) leading_table_.reset();
  if (!leading_table_) return;
  sign(change.arrived);
  leading_table_->follow<-1>(change.departed);
  leading_table_->follow<1>(change.arrived);
}

std::array<Utility, 3> Engine::guesses() const {
  if (changed_share_ >= 1) return {};
  const double fall = std::max({changed_share_ / 5, 1.0 / 32, slides_are_small_ ? 0 : 1.5 * last_fall_});
  const auto after = [&](double share) {
    return static_cast<Utility>(static_cast<double>(last_threshold_) * (1 - share));
  };
  return {after(fall), slides_are_small_ ? after(fall + 0.15) : 0, 0};
}

void Engine::remember_threshold(Utility threshold) {
  last_fall_ = 1 - static_cast<double>(threshold) / static_cast<double>(std::max(last_threshold_, threshold));
  last_threshold_ = threshold;
}

void Engine::forget_small_slides() {
  if (!std::exchange(slides_are_small_, false)) return;
  leading_table_.reset();
  ceilings_.drop_trees();
}

void Engine::search(Window& window, const Task& task) {
  team_.resize(worker_count());
  if (task.goal.closed) forget_small_slides();
  if (!task.required.empty()) {
    window.open_lists(task.required.last(1));
    return leader_.run(task, task.required, baskets_with_required_items(task), team_);
  }
  if (task.min_size == 1) offer_single_items(task);
  if (task.max_size == 1) return;
  Task larger = task;
  larger.min_size = std::max(task.min_size, 2U);
  const Rank first = std::max(search_leading_items(window, larger), 1U);
  open_lists(window, larger, first);
  search_item_by_item(larger, first);
}

Rank Engine::search_leading_items(Window& window, const Task& task) {
  if (leading_table_) {
    leader_.run(task, leading_table_->dense(), team_);
    return leading_table_->dense().ranks.size();
  }
  Rank count = count_leading_items(task);
  if (count < 2) return 0;
  window.sign_baskets();
  const bool is_wide = count > 3 * staple_ranks && window.basket_count() > 64;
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
  ceilings_.add_new_lists(window);
}

void Engine::search_item_by_item(const Task& task, Rank first) {
  const std::span<const Rank> ranks = task.window.lists().ranks();
  const Utility threshold = task.board.threshold();
  Vector<uint32_t> lists;
  size_t lines = 0;
  // Where ceilings are about equal this order stands, and a huge basket's last item finds its best itemsets.
  for (uint32_t list = ranks.size(); list-- > 0;) {
    if (ceilings_[list].highest() < threshold || ranks[list] < first) continue;
    const Count support = task.window.sums()[ranks[list]].support;
    if (support < task.goal.min_support) continue;
    lists.push_back(list);
    lines += ceilings_[list].tree ? 1 : support;
  }
  drop_outranked_rarities(task, lists);
  if (slides_are_small_) {
    // Trees may take about as much memory as the window does, but never what the search itself needs.
    const size_t held = ceilings_.tree_bytes();
    const size_t allowed =
        std::min(32 * task.window.line_count() + (size_t{1} << 20), (held + spare_bytes()) / 8);
    tree_bytes_left_ = static_cast<int64_t>(allowed) - static_cast<int64_t>(held);
  }
  // The last window's winners come first, so the threshold rises at once.
  Vector<Utility> highest(lists.size());
  std::ranges::transform(lists, highest.begin(), [&](uint32_t list) { return ceilings_[list].highest(); });
  const Vector<uint32_t> order = heaviest_first(highest);
  const auto search_one = [&](unsigned worker, size_t index) {
    const uint32_t list = lists[order[index]];
    search_item(task, ranks[list], ceilings_[list], team_[worker]);
  };
  parallel_for(order.size(), search_one, lines);
}

void Engine::search_item(const Task& task, Rank rank, Ceiling& ceiling, Search& search) {
  const auto may_place = [&](Utility bound) { return task.board.may_place({bound, task.min_size}); };
  if (!may_place(ceiling.highest())) return;
  if (ceiling.tree) {
    ++ceiling.tree_credit;
    if (ceiling.tree->is_complete(task)) return ceiling.tree->offer_nodes(task);
    tree_bytes_left_ += static_cast<int64_t>(ceiling.tree->bytes());
    ceiling.tree.reset();
  }
  if (ceiling.passed_screen && plant_tree(task, rank, ceiling)) return;

  const Screen::Result* screened = nullptr;
  // A lone basket is offered whole, with no screen.
  if (may_place(ceiling.outside) && task.window.sums()[rank].support > 1) {
    screened = &search.screen_item(rank, task.window.lists().runs_of(rank), task.min_size - 1,
                                   task.board.threshold());
    ceiling.outside = std::min(ceiling.outside, screened->best_outside);
  }
  const bool passed_before = std::exchange(ceiling.passed_screen, may_place(ceiling.highest()));
  if (!ceiling.passed_screen || (!passed_before && plant_tree(task, rank, ceiling))) return;

  const bool staples_only = !may_place(ceiling.outside);
  const Utility highest = screened != nullptr ? search.run_screened(task, rank, *screened)
                          : staples_only      ? search.run_with_staples(task, rank)
                                              : search.run(task, rank);
  if (task.goal.closed) return;
  ceiling.inside = std::min(ceiling.inside, highest);
  if (!staples_only) ceiling.outside = std::min(ceiling.outside, highest);
}

// Returns whether the item now has a tree, which has offered its itemsets.
bool Engine::plant_tree(const Task& task, Rank rank, Ceiling& ceiling) {
  // An item with fewer baskets is searched in about the time that a tree takes to keep.
  constexpr Count least_support = 8;
  // Growing a tree may cost as much as so many searches.
  constexpr int most_cost = 8;
  const Utility threshold = task.board.threshold();
  const Count support = task.window.sums()[rank].support;
  const int64_t bytes_left = tree_bytes_left_;
  if (!slides_are_small_ || support < least_support || bytes_left <= 0 || ++ceiling.tree_credit < 0)
    return false;
  // Most of a short row's cost is in fetching it.
  size_t steps = rank / 4 + 12 * size_t{support};
  for (const Run& run : task.window.lists().runs_of(rank))
    for (const Occurrence occurrence : run.occurrences) steps += occurrence.lines_before();
  // Each slide costs its share of that again.
  steps =
      static_cast<size_t>(static_cast<double>(steps) * std::min<double>(most_cost, 0.75 / changed_share_));
  ceiling.tree =
      ItemTree::grown(task, rank, {threshold - threshold / 5, steps, static_cast<size_t>(bytes_left)});
  ceiling.tree_credit = std::min(ceiling.tree_credit, most_cost) - (ceiling.tree ? most_cost : 8 * most_cost);
  if (!ceiling.tree) return false;
  tree_bytes_left_ -= static_cast<int64_t>(ceiling.tree->bytes());
  ceiling.tree->offer_nodes(task);
  return true;
}

}  // namespace itemsets
