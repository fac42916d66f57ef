#include "core/topk/engine/engine.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/threads.hpp"
#include "core/topk/closure.hpp"
#include "core/topk/engine/head_start.hpp"

namespace itemsets {
namespace {

SparseRow row_of(const WindowBatch& batch, uint32_t first_line, uint32_t end, Utility prefix) {
  return {batch.ranks.data() + first_line, batch.utilities.data() + first_line, end - first_line, prefix, 0};
}

// A run's baskets lie anywhere in the batch, so each is fetched a few entries ahead.
template <class Lines, class Visit>
void for_each_occurrence(const Run& run, const Lines* lines, const Visit& visit) {
  constexpr size_t ahead = 8;
  const size_t count = run.occurrences.size();
  for (size_t at = 0; at < count; ++at) {
    __builtin_prefetch(lines + run.occurrences[std::min(at + ahead, count - 1)].first_line);
    visit(run.occurrences[at]);
  }
}

// The rows of an item's node are its baskets, each up to that item.
void screen_rows(const Run& run, uint32_t least_size, Screen& screen) {
  const Rank* ranks = run.batch->ranks.data();
  const int shift = run.batch->reach_shift;
  for_each_occurrence(run, ranks, [&](Occurrence occurrence) {
    const uint32_t size = occurrence.line - occurrence.first_line;
    screen.add(ranks + occurrence.first_line, size >= least_size ? size : 0,
               Utility{occurrence.reach} << shift);
  });
}

void list_rows(const IList& list, uint32_t least_size, Vector<SparseRow>& rows) {
  rows.resize(list.sums.support);
  size_t count = 0;
  for (const Run& run : list.runs) {
    checkpoint();
    const WindowBatch& batch = *run.batch;
    for_each_occurrence(run, batch.utilities.data(), [&](Occurrence occurrence) {
      rows[count] = row_of(batch, occurrence.first_line, occurrence.line, batch.utilities[occurrence.line]);
      count += occurrence.line - occurrence.first_line >= least_size ? 1 : 0;
    });
  }
  rows.resize(count);
}

Screen::Result first_columns(size_t count) {
  Screen::Result all{Vector<uint32_t>(count), count};
  std::iota(all.passed.begin(), all.passed.end(), 0);
  return all;
}

void sign_rows(Vector<SparseRow>& rows) {
  for (SparseRow& row : rows) {
    checkpoint();
    row.signature = signature_of({row.columns, std::min(row.size, signature_ranks)});
  }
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

void Engine::Ceiling::raise(Ceiling gain, const ItemSums& sums) {
  with_staples = std::min({with_staples + gain.with_staples, sums.staple_reach, sums.reach});
  with_others = std::min(with_others + gain.with_others, sums.reach);
}

void Engine::follow(const Window& window, const Window::Change& change, bool same_sizes) {
  const Vector<IList>& lists = window.lists();
  team_.resize(worker_count());
  if (change.reordered || !same_sizes) {
    ceilings_.assign(lists.size(), {0, 0});
    for (Rank rank = 0; rank < lists.size(); ++rank)
      ceilings_[rank].raise({turnover_limit, turnover_limit}, lists[rank].sums);
    return;
  }
  ceilings_.resize(lists.size(), {0, 0});
  // An itemset gains by a departure only what it lost there.
  for (const auto& batch : change.departed) {
    checkpoint();
    for (const WindowBatch::Item& item : batch->items)
      ceilings_[item.rank].raise({item.sums.losses, item.sums.losses}, lists[item.rank].sums);
  }
  for (const auto& batch : change.arrived) raise_ceilings(window, *batch);
}

void Engine::raise_ceilings(const Window& window, const WindowBatch& arrived) {
  Vector<const WindowBatch::Item*> in_doubt;
  size_t lines = 0;
  for (const WindowBatch::Item& item : arrived.items) {
    const ItemSums& sums = window.lists()[item.rank].sums;
    // A closer look pays only for an item that its ceiling alone may spare a search.
    if (ceilings_[item.rank].with_others < last_threshold_ && sums.reach >= last_threshold_ &&
        item.sums.support > 1) {
      in_doubt.push_back(&item);
      lines += item.sums.support;
    } else {
      ceilings_[item.rank].raise({item.sums.staple_reach, item.sums.reach}, sums);
    }
  }
  const auto look_closer = [&](unsigned worker, size_t index) {
    const WindowBatch::Item& item = *in_doubt[index];
    Screen& screen = team_[worker].screen;
    screen.start(item.rank);
    screen_rows({&arrived, arrived.occurrences_of(item)}, 0, screen);
    ceilings_[item.rank].raise({item.sums.staple_reach, screen.finish(turnover_limit).best_past_staples},
                               window.lists()[item.rank].sums);
  };
  parallel_for(in_doubt.size(), look_closer, lines);
}

void Engine::search(const Task& task) {
  team_.resize(worker_count());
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
  Rank count = count_leading_items(task);
  if (count < 2) return 0;
  Vector<SparseRow>& rows = leader_.root_rows;
  rows.clear();
  rows.reserve(task.window.basket_count());
  for (const auto& batch : task.window.batches()) {
    for (size_t basket = 0; basket < batch->keys.size(); ++basket) {
      checkpoint(basket);
      rows.push_back(row_of(*batch, batch->starts[basket], batch->starts[basket + 1], 0));
    }
  }
  if (task.goal.closed || (count > 2 * staple_ranks && rows.size() > 64)) {
    sign_rows(rows);
    take_head_start(task, rows, count);
    count = count_leading_items(task);
    if (count < 2) return 0;
  }
  const Screen::Result columns = first_columns(count);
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
  const IList& list = task.window.lists()[rank];
  const auto may_place = [&](Utility bound) { return task.board.may_place({bound, task.min_size}); };
  Ceiling& ceiling = ceilings_[rank];
  const Screen::Result* screened = nullptr;
  if (list.sums.support > 1 && may_place(ceiling.with_others)) {
    search.screen.start(rank);
    for (const Run& run : list.runs) screen_rows(run, task.min_size - 1, search.screen);
    screened = &search.screen.finish(task.board.threshold());
    ceiling.with_others = std::min(ceiling.with_others, screened->best_past_staples);
  }
  if (!may_place(ceiling.highest())) return;

  const bool staples_only = !may_place(ceiling.with_others);
  Screen::Result staples;
  if (staples_only && screened == nullptr)
    screened = &(staples = first_columns(std::min(rank, staple_ranks)));
  list_rows(list, task.min_size - 1, search.root_rows);
  if (task.goal.closed) sign_rows(search.root_rows);
  const Utility highest = search.run(task, {{&rank, 1}, search.root_rows, rank, screened, rank});
  if (task.goal.closed) return;
  ceiling.with_staples = std::min(ceiling.with_staples, highest);
  if (!staples_only) ceiling.with_others = std::min(ceiling.with_others, highest);
}

void Engine::search_with_required_items(const Task& task) {
  Vector<SparseRow>& rows = leader_.root_rows;
  rows.clear();
  for (const Run& run : task.window.lists()[task.required.back()].runs) {
    for (const Occurrence occurrence : run.occurrences) {
      checkpoint();
      const SparseRow row =
          row_of(*run.batch, occurrence.first_line, run.batch->end_of_basket(occurrence), 0);
      if (std::ranges::includes(std::span(row.columns, row.size), task.required)) rows.push_back(row);
    }
  }
  if (task.goal.closed) sign_rows(rows);
  const size_t column_count = task.window.lists().size();
  ColumnMap map;
  map.assign(column_count, first_columns(column_count).passed, task.required);
  SparseTable others;
  others.fill(rows, map);
  others.all_rows(rows);
  leader_.run(task, {task.required, rows, column_count, nullptr, signature_ranks}, team_);
}

}  // namespace itemsets
