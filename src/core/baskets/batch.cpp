#include "core/baskets/batch.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/sort_lines.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

void renumber_items(Batch& draft, const Vector<ItemId>& new_id) {
  checkpoint();
  for (ItemId& item : draft.items) item = new_id[item];
}

void drop_unused_items(Batch& draft) {
  Vector<ItemId> new_id(draft.item_names.size(), 0);
  for (const ItemId item : draft.items) new_id[item] = 1;
  const Vector<uint32_t> used = number_marked(new_id);
  if (used.size() == new_id.size()) return;
  Names names(draft.item_names.kind());
  names.reserve(used.size());
  for (const ItemId item : used) {
    checkpoint();
    names.push_back(draft.item_names[item]);
  }
  renumber_items(draft, new_id);
  draft.item_names = std::move(names);
}

void rank_items(Batch& draft) {
  if (draft.item_names.is_ascending()) return;
  Ranking ranking = rank_names(draft.item_names);
  renumber_items(draft, ranking.rank_of);
  draft.item_names = std::move(ranking.distinct);
}

// Lays out baskets for runs of lines, and turns each run's rank into the line where it goes.
Vector<uint32_t> place_runs(const Vector<uint32_t>& run_starts, Ranking& keys) {
  // One place ahead, so that filling each basket leaves its end, the next one's start, behind.
  Vector<uint32_t> starts(keys.distinct.size() + 2, 0);
  for (size_t run = 0; run < keys.rank_of.size(); ++run) {
    checkpoint(run);
    starts[keys.rank_of[run] + 2] += run_starts[run + 1] - run_starts[run];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (size_t run = 0; run < keys.rank_of.size(); ++run) {
    checkpoint(run);
    uint32_t& end = starts[keys.rank_of[run] + 1];
    keys.rank_of[run] = std::exchange(end, end + run_starts[run + 1] - run_starts[run]);
  }
  starts.pop_back();
  return starts;
}

// Copies each run of `from` to its place in `to`, and runs that stay neighbours at one go.
template <class Renumber>
void copy_runs(const Batch& from, const uint32_t* places, Batch& to, const Renumber& renumber) {
  const uint32_t* starts = from.starts.data();
  const size_t runs = from.starts.size() - 1;
  for (size_t first = 0, end = 1; first < runs; first = end++) {
    checkpoint();
    while (end < runs && places[end] - places[first] == starts[end] - starts[first]) ++end;
    for (size_t line = starts[first], place = places[first], stop = starts[end]; line < stop;
         ++line, ++place) {
      to.items[place] = renumber(from.items[line]);
      to.utilities[place] = from.utilities[line];
    }
  }
}

void add_repeated_lines(Batch& draft) {
  uint32_t kept = 0;
  uint32_t line = 0;
  for (size_t basket = 0; basket < draft.basket_count(); ++basket) {
    checkpoint(basket);
    const uint32_t first = kept;
    for (; line < draft.starts[basket + 1]; ++line) {
      if (kept > first && draft.items[kept - 1] == draft.items[line]) {
        draft.utilities[kept - 1] += draft.utilities[line];
      } else {
        draft.items[kept] = draft.items[line];
        draft.utilities[kept++] = draft.utilities[line];
      }
    }
    draft.starts[basket + 1] = kept;
  }
  draft.items.resize(kept);
  draft.utilities.resize(kept);
}

void drop_spare_decimals(Batch& draft) {
  while (has_spare_decimal(draft)) {
    checkpoint();
    for (Utility& utility : draft.utilities) utility /= 10;
    --draft.decimals;
  }
}

// For a draft whose keys and item names are as they should be.
Batch with_lines_settled(Batch draft) {
  const bool repeats = sort_lines(draft.starts, draft.items.data(), draft.utilities.data());
  drop_spare_decimals(draft);
  if (turnover_of(draft.utilities) == turnover_limit) throw_overflow();
  if (repeats) {
    add_repeated_lines(draft);
    drop_spare_decimals(draft);
  }
  return draft;
}

// Ranks the batches' keys or item names, as one list.
Ranking rank_together(const Vector<Batch>& batches, Names Batch::* list, bool repeat_often) {
  size_t count = 0;
  size_t text_bytes = 0;
  for (const Batch& batch : batches) {
    count += (batch.*list).size();
    text_bytes += (batch.*list).text_bytes();
  }
  Names names((batches[0].*list).kind());
  names.reserve(count, text_bytes);
  for (const Batch& batch : batches) {
    checkpoint();
    names.append(batch.*list);
  }
  if (!names.is_ascending()) return rank_names(names, repeat_often);
  Ranking ranking{std::move(names), Vector<uint32_t>(count)};
  std::iota(ranking.rank_of.begin(), ranking.rank_of.end(), 0);
  return ranking;
}

}  // namespace

Utility total_utility(const Batch& batch) {
  return std::accumulate(batch.utilities.begin(), batch.utilities.end(), Utility{0});
}

bool has_spare_decimal(const Batch& batch) {
  return batch.decimals > 0 && std::ranges::all_of(batch.utilities, [](Utility u) { return u % 10 == 0; });
}

Vector<Count> item_supports(const Batch& batch) {
  Vector<Count> supports(batch.item_names.size(), 0);
  for (const ItemId item : batch.items) ++supports[item];
  return supports;
}

void check_line_count(size_t lines) {
  if (lines > max_lines)
    throw Error(ErrorKind::size_limit,
                "itemsets.baskets cannot hold more than " + std::to_string(max_lines) + " lines");
}

void group_runs(Batch& draft, Ranking keys) {
  const Batch runs{{}, {}, 0, std::move(draft.starts), std::move(draft.items), std::move(draft.utilities)};
  draft.starts = place_runs(runs.starts, keys);
  draft.keys = std::move(keys.distinct);
  draft.items = Vector<ItemId>(runs.line_count());
  draft.utilities = Vector<Utility>(runs.line_count());
  copy_runs(runs, keys.rank_of.data(), draft, std::identity());
}

Batch canonical(Batch draft) {
  drop_unused_items(draft);
  rank_items(draft);
  if (!draft.keys.is_ascending()) group_runs(draft, rank_names(draft.keys));
  return with_lines_settled(std::move(draft));
}

Batch merged(Vector<Batch> batches) {
  if (batches.size() == 1) return std::move(batches[0]);
  Batch draft;
  if (batches.empty()) return draft;
  size_t lines = 0;
  for (const Batch& batch : batches) {
    lines += batch.line_count();
    draft.decimals = std::max(draft.decimals, batch.decimals);
  }
  check_line_count(lines);

  // The keys of batches in key order often need no sorting.
  std::ranges::sort(batches, {},
                    [](const Batch& batch) { return batch.basket_count() > 0 ? batch.keys[0] : Name(); });
  Ranking keys = rank_together(batches, &Batch::keys, false);
  Ranking items = rank_together(batches, &Batch::item_names, batches.size() > 3);
  Vector<uint32_t> run_starts{0};
  run_starts.reserve(keys.rank_of.size() + 1);
  for (const Batch& batch : batches) {
    const uint32_t first_line = run_starts.back();
    for (const uint32_t end : std::span(batch.starts).subspan(1)) run_starts.push_back(first_line + end);
  }
  draft.starts = place_runs(run_starts, keys);
  draft.keys = std::move(keys.distinct);
  draft.item_names = std::move(items.distinct);
  draft.items.resize(lines);
  draft.utilities.resize(lines);

  const uint32_t* places = keys.rank_of.data();
  const ItemId* new_id = items.rank_of.data();
  for (Batch& batch : batches) {
    if (batch.decimals != draft.decimals)
      for (Utility& utility : batch.utilities) utility = rescaled({utility, batch.decimals}, draft.decimals);
    copy_runs(batch, places, draft, [new_id](ItemId item) { return new_id[item]; });
    places += batch.basket_count();
    new_id += batch.item_names.size();
    batch = Batch();
  }
  return with_lines_settled(std::move(draft));
}

}  // namespace itemsets
