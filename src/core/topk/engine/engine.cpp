#include "core/topk/engine/engine.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/threads.hpp"
#include "core/topk/closure.hpp"
#include "core/topk/engine/head_start.hpp"
#include "core/topk/engine/window_rows.hpp"

namespace itemsets {
namespace {

Screen::Result first_columns(size_t count) {
  Screen::Result all{Vector<uint32_t>(count), {}, count};
  std::iota(all.passed.begin(), all.passed.end(), 0);
  return all;
}

// Items sold in one basket alone can stand in for each other. So one that enough others of its basket outrank
// is in no itemset that places, and an order of thousands of equal lines needs only a few searches.
void drop_outranked_rarities(const Task& task, Vector<Rank>& items) {
  if (task.goal.closed || task.goal.with_ties || task.goal.k >= items.size() || task.max_size >= items.size())
    return;
  const Vector<IList>& lists = task.window.lists();
  const auto basket_of = [&](Rank rank) {
    const Run& run = lists[rank].runs[0];
    return run.batch->ranks.data() + run.occurrences[0].first_line;
  };
  const auto first =
      std::partition(items.begin(), items.end(), [&](Rank rank) { return lists[rank].sums.support > 1; });
  std::sort(first, items.end(), [&](Rank left, Rank right) {
    checkpoint();
    if (basket_of(left) != basket_of(right)) return std::less()(basket_of(left), basket_of(right));
    const Utility lead = lists[left].sums.utility - lists[right].sums.utility;
    return lead != 0 ? lead > 0 : task.window.names()[left] < task.window.names()[right];
  });
  const Rank* basket = nullptr;
  size_t better = 0;
  auto kept = first;
  for (const Rank rank : std::span(first, items.end())) {
    better = std::exchange(basket, basket_of(rank)) == basket_of(rank) ? better + 1 : 0;
    if (better < task.goal.k + task.max_size) *kept++ = rank;
  }
  items.erase(kept, items.end());
}

// The leading items are searched together while they are common enough that baskets cut down to them merge.
Rank count_leading_items(const Task& task) {
  constexpr uint64_t sparsest = 8;
  const Vector<IList>& lists = task.window.lists();
  Rank count = 0;
  uint64_t lines = 0;
  for (Rank rank = 0; rank < std::min(lists.size(), DenseTable::max_columns); ++rank) {
    const ItemSums& sums = lists[rank].sums;
    lines += sums.support;
    if (lines * sparsest >= uint64_t{rank + 1} * task.window.basket_count() &&
        sums.reach >= task.board.threshold())
      count = rank + 1;
  }
  return count;
}

}  // namespace

void Engine::follow(const Window& window, const Window::Change& change, bool same_sizes) {
  team_.resize(worker_count());
  if (change.reordered || !same_sizes) {
    ceilings_.reset(window);
    leading_table_.reset();
    keeps_tables_ = false;
    return;
  }
  size_t changed_lines = 0;
  for (const auto& batch : change.departed) changed_lines += batch->line_count();
  for (const auto& batch : change.arrived) changed_lines += batch->line_count();
  if (changed_lines == 0) return;
  if (changed_lines * 4 > window.line_count()) {
    drop_tables();
  } else {
    keeps_tables_ = true;
  }
  ceilings_.follow(window, change, last_threshold_, team_);

  if (leading_table_ && leading_table_->row_count() > window.basket_count()) leading_table_.reset();
  if (!leading_table_) return;
  Vector<SparseRow>& rows = leader_.root_rows;
  leader_.map.assign(window.lists().size(), leading_table_->ranks());
  rows.clear();
  for (const auto& batch : change.departed) append_baskets(*batch, rows);
  leading_table_->remove(rows, leader_.map);
  rows.clear();
  for (const auto& batch : change.arrived) append_baskets(*batch, rows);
  leading_table_->add(rows, leader_.map);
}

void Engine::drop_tables() {
  if (!std::exchange(keeps_tables_, false)) return;
  leading_table_.reset();
  ceilings_.drop_tables();
}

void Engine::search(const Task& task) {
  team_.resize(worker_count());
  if (task.goal.closed) drop_tables();
  if (!task.required.empty()) return search_with_required_items(task);
  if (task.min_size == 1) offer_single_items(task);
  if (task.max_size == 1) return;
  Task larger = task;
  larger.min_size = std::max(task.min_size, 2U);
  search_item_by_item(larger, search_leading_items(larger));
  last_threshold_ = task.board.threshold();
}

void Engine::offer_single_items(const Task& task) {
  const Vector<IList>& lists = task.window.lists();
  for (Rank rank = 0; rank < lists.size(); ++rank) {
    const ItemSums& sums = lists[rank].sums;
    if (sums.support >= task.goal.min_support && task.board.may_place({sums.utility, 1}) &&
        (!task.goal.closed || is_closed(task.window, {&rank, 1})))
      task.board.offer({{rank}, sums.utility, sums.support, {}});
  }
}

Rank Engine::search_leading_items(const Task& task) {
  if (leading_table_) {
    leader_.run(task, {}, leading_table_->dense(), team_);
    return leading_table_->ranks().size();
  }
  Rank count = count_leading_items(task);
  if (count < 2) return 0;
  Vector<SparseRow>& rows = leader_.root_rows;
  rows.clear();
  rows.reserve(task.window.basket_count());
  for (const auto& batch : task.window.batches()) append_baskets(*batch, rows);
  const bool is_wide = count > 3 * staple_ranks && rows.size() > 64;
  if (task.goal.closed || is_wide) {
    sign_rows(rows);
    take_head_start(task, rows, count);
    count = count_leading_items(task);
    if (count < 2) return 0;
  }
  const Screen::Result columns = first_columns(count);
  if (keeps_tables_ && !is_wide) {
    leading_table_ = std::make_unique<LiveTable>(columns.passed);
    leader_.map.assign(count, columns.passed);
    leading_table_->add(rows, leader_.map);
    return search_leading_items(task);
  }
  leader_.run(task, {{}, rows, count, &columns, signature_ranks}, team_);
  return count;
}

void Engine::search_item_by_item(const Task& task, Rank first) {
  const Vector<IList>& lists = task.window.lists();
  Vector<Rank> items;
  size_t lines = 0;
  const Utility threshold = task.board.threshold();
  for (Rank rank = std::max(first, 1U); rank < lists.size(); ++rank) {
    if (ceilings_[rank].highest() < threshold || lists[rank].sums.support < task.goal.min_support) continue;
    items.push_back(rank);
    lines += lists[rank].sums.support;
  }
  drop_outranked_rarities(task, items);
  if (keeps_tables_) {
    // Tables may take about as much memory as the window does, but never what the search itself needs.
    const size_t held = ceilings_.table_cells();
    const size_t allowed =
        std::min(4 * task.window.line_count() + 4096, (held + spare_bytes() / sizeof(Utility)) / 8);
    table_cells_left_ = static_cast<int64_t>(allowed) - static_cast<int64_t>(held);
  }
  // The last window's winners come first, so the threshold rises at once.
  std::ranges::sort(items, [&](Rank left, Rank right) {
    checkpoint();
    return ceilings_[left].highest() > ceilings_[right].highest();
  });
  parallel_for(
      items.size(), [&](unsigned worker, size_t index) { search_item(task, items[index], team_[worker]); },
      lines);
}

void Engine::search_item(const Task& task, Rank rank, Search& search) {
  // An item with fewer baskets is searched in about the time that a table takes to keep.
  constexpr Count least_support_for_table = 8;
  const IList& list = task.window.lists()[rank];
  const auto may_place = [&](Utility bound) { return task.board.may_place({bound, task.min_size}); };
  Ceiling& ceiling = ceilings_[rank];
  if (!may_place(ceiling.highest())) return;

  const bool wants_table =
      keeps_tables_ && list.sums.support >= least_support_for_table && table_cells_left_ > 0;
  Screen::Result* screened = nullptr;
  // A lone basket is offered whole, with no screen.
  const bool needs_screen = may_place(ceiling.outside) && (list.sums.support > 1 || ceiling.table);
  if (needs_screen || (wants_table && !ceiling.table)) {
    const Utility threshold = task.board.threshold();
    const Utility near_threshold = threshold - threshold / 8;
    search.screen.start(rank);
    screen_rows(list.runs, task.min_size - 1, search.screen);
    screened = &search.screen.finish(wants_table ? (threshold + 1) / 2 : threshold, ceiling.companions(rank));
    ceiling.outside = std::min(ceiling.outside, screened->best_outside);
    if (ceiling.outside >= near_threshold) ceiling.drop_table();
    if (wants_table && !ceiling.table && ceiling.highest() >= near_threshold)
      keep_table(task, rank, *screened, search);
    screened->narrow(threshold);
  }
  if (!may_place(ceiling.highest())) return;
  if (ceiling.table) {
    ceiling.inside = std::min(ceiling.inside, search.run(task, {&rank, 1}, ceiling.table->dense()));
    return;
  }

  const bool staples_only = !may_place(ceiling.outside);
  Screen::Result staples;
  if (staples_only && screened == nullptr)
    screened = &(staples = first_columns(std::min(rank, staple_ranks)));
  list_rows(list.runs, task.min_size - 1, search.root_rows);
  if (task.goal.closed) sign_rows(search.root_rows);
  const Utility highest = search.run(task, {{&rank, 1}, search.root_rows, rank, screened, rank});
  if (task.goal.closed) return;
  ceiling.inside = std::min(ceiling.inside, highest);
  if (!staples_only) ceiling.outside = std::min(ceiling.outside, highest);
}

// The table takes the best columns that fit, if the rest fall short by enough to stay out for a while.
void Engine::keep_table(const Task& task, Rank rank, Screen::Result& screened, Search& search) {
  const Utility threshold = task.board.threshold();
  if (screened.passed.size() > DenseTable::max_columns) {
    Vector<Utility> bounds = screened.bounds;
    std::ranges::nth_element(bounds, bounds.begin() + DenseTable::max_columns, std::greater());
    if (bounds[DenseTable::max_columns] >= threshold - threshold / 16) return;
    screened.narrow(bounds[DenseTable::max_columns] + 1);
  }
  if (screened.passed.empty()) return;
  Ceiling& ceiling = ceilings_[rank];
  ceiling = {ceiling.highest(), screened.best_rejected, std::make_unique<LiveTable>(screened.passed)};
  list_rows(task.window.lists()[rank].runs, 1, search.root_rows);
  search.map.assign(rank, screened.passed);
  ceiling.table->add(search.root_rows, search.map);
  table_cells_left_ -= static_cast<int64_t>(ceiling.table->cell_count());
}

void Engine::search_with_required_items(const Task& task) {
  Vector<SparseRow>& rows = leader_.root_rows;
  rows.clear();
  append_baskets_with(task.window, task.required, rows);
  if (task.goal.closed) sign_rows(rows);
  const size_t column_count = task.window.lists().size();
  leader_.map.assign(column_count, first_columns(column_count).passed, task.required);
  SparseTable others;
  others.fill(rows, leader_.map);
  others.all_rows(rows);
  leader_.run(task, {task.required, rows, column_count, nullptr, signature_ranks}, team_);
}

}  // namespace itemsets
