#include "core/topk/engine/engine.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/threads.hpp"
#include "core/topk/closure.hpp"

namespace itemsets {
namespace {

SparseRow row_of(const WindowBatch& batch, uint32_t first_line, uint32_t end, Utility prefix) {
  return {batch.ranks.data() + first_line, batch.utilities.data() + first_line, end - first_line, prefix, 0};
}

// The rows of an item's node: each basket up to that item.
void append_rows(const WindowBatch& batch, std::span<const Occurrence> occurrences, Vector<SparseRow>& rows) {
  checkpoint();
  size_t count = rows.size();
  rows.resize(count + occurrences.size());
  for (const Occurrence occurrence : occurrences) {
    __builtin_prefetch(batch.ranks.data() + occurrence.first_line);
    __builtin_prefetch(batch.utilities.data() + occurrence.first_line);
    rows[count++] = row_of(batch, occurrence.first_line, occurrence.line, batch.utilities[occurrence.line]);
  }
}

void sign_rows(const Task& task, Vector<SparseRow>& rows) {
  if (!task.goal.closed) return;
  for (SparseRow& row : rows) {
    checkpoint();
    row.signature = signature_of({row.columns, std::min(row.size, signature_ranks)});
  }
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
  const Vector<IList>& lists = window.lists();
  team_.resize(worker_count());
  if (change.reordered || !same_sizes) {
    ceilings_.resize(lists.size());
    std::ranges::transform(lists, ceilings_.begin(), [](const IList& list) { return list.sums.reach; });
    return;
  }
  ceilings_.resize(lists.size(), 0);
  // An itemset gains by a departure only what it lost there.
  for (const auto& batch : change.departed) {
    checkpoint();
    for (const WindowBatch::Item& item : batch->items)
      ceilings_[item.rank] = std::min(ceilings_[item.rank] + item.sums.losses, lists[item.rank].sums.reach);
  }
  for (const auto& batch : change.arrived) raise_ceilings(window, *batch);
}

void Engine::raise_ceilings(const Window& window, const WindowBatch& arrived) {
  const uint32_t room = window.options().max_size - 1;
  Vector<const WindowBatch::Item*> in_doubt;
  size_t lines = 0;
  const auto raise = [&](Rank rank, Utility gain) {
    ceilings_[rank] = std::min(ceilings_[rank] + gain, window.lists()[rank].sums.reach);
  };
  for (const WindowBatch::Item& item : arrived.items) {
    // A closer look pays only for an item that its ceiling alone may spare a search.
    if (ceilings_[item.rank] < last_threshold_ && window.lists()[item.rank].sums.reach >= last_threshold_ &&
        item.sums.support > 1) {
      in_doubt.push_back(&item);
      lines += item.sums.support;
    } else {
      raise(item.rank, item.sums.reach);
    }
  }
  const auto look_closer = [&](unsigned worker, size_t index) {
    const WindowBatch::Item& item = *in_doubt[index];
    Search& search = team_[worker];
    search.root_rows.clear();
    append_rows(arrived, arrived.occurrences_of(item), search.root_rows);
    Vector<uint32_t> none;
    raise(item.rank,
          search.screen.run(search.root_rows, item.rank, room, turnover_limit, none).best_rejected);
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
  const Rank leading = count_leading_items(task);
  if (leading > 1) search_leading_items(larger, leading);
  search_item_by_item(larger, leading);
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

void Engine::search_leading_items(const Task& task, Rank count) {
  Vector<SparseRow>& rows = leader_.root_rows;
  rows.clear();
  rows.reserve(task.window.basket_count());
  for (const auto& batch : task.window.batches()) {
    for (size_t basket = 0; basket < batch->keys.size(); ++basket) {
      checkpoint(basket);
      const uint32_t first_line = batch->starts[basket];
      uint32_t end = first_line;
      while (end < batch->starts[basket + 1] && batch->ranks[end] < count) ++end;
      if (end - first_line >= task.min_size) rows.push_back(row_of(*batch, first_line, end, 0));
    }
  }
  sign_rows(task, rows);
  leader_.run(task, {{}, rows, count, count}, team_);
}

void Engine::search_item_by_item(const Task& task, Rank first) {
  const Vector<IList>& lists = task.window.lists();
  Vector<Rank> ranks;
  size_t lines = 0;
  const Utility threshold = task.board.threshold();
  for (Rank rank = first; rank < lists.size(); ++rank) {
    if (ceilings_[rank] < threshold || lists[rank].sums.support < task.goal.min_support) continue;
    ranks.push_back(rank);
    lines += lists[rank].sums.support;
  }
  // The last window's winners come first, so the threshold rises at once.
  std::ranges::sort(ranks, [&](Rank left, Rank right) {
    checkpoint();
    return ceilings_[left] > ceilings_[right];
  });
  const auto search_item = [&](unsigned worker, size_t index) {
    const Rank rank = ranks[index];
    if (!task.board.may_place({ceilings_[rank], task.min_size})) return;
    Search& search = team_[worker];
    search.root_rows.clear();
    for (const Run& run : lists[rank].runs) append_rows(*run.batch, run.occurrences, search.root_rows);
    sign_rows(task, search.root_rows);
    const Utility ceiling = search.run(task, {{&rank, 1}, search.root_rows, rank, rank});
    if (!task.goal.closed) ceilings_[rank] = std::min(ceilings_[rank], ceiling);
  };
  parallel_for(ranks.size(), search_item, lines);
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
  sign_rows(task, rows);
  Vector<Rank> ranks(task.window.lists().size());
  std::iota(ranks.begin(), ranks.end(), 0);
  ColumnMap map;
  map.assign(ranks.size(), ranks, task.required);
  SparseTable others;
  others.fill(rows, map);
  others.all_rows(rows);
  leader_.run(task, {task.required, rows, ranks.size(), signature_ranks}, team_);
}

}  // namespace itemsets
