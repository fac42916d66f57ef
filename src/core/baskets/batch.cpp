#include "core/baskets/batch.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/dictionary.hpp"
#include "core/baskets/sort_lines.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

void rank_items(Batch& draft) {
  Vector<uint8_t> used(draft.item_names.size(), 0);
  for (const ItemId item : draft.items) used[item] = 1;
  const bool all_used = std::ranges::find(used, 0) == used.end();
  if (all_used && draft.item_names.is_ascending()) return;

  Names names(draft.item_names.kind());
  Vector<ItemId> new_id(used.size());
  names.reserve(used.size());
  for (size_t item = 0; item < used.size(); ++item) {
    new_id[item] = names.size();
    if (used[item] != 0) names.push_back(draft.item_names[item]);
  }
  // So many names come from merging batches, each with its own list.
  Ranking ranking = rank_names(names, names.size() > 65'536);
  for (size_t item = 0; item < used.size(); ++item)
    if (used[item] != 0) new_id[item] = ranking.rank_of[new_id[item]];
  checkpoint();
  for (ItemId& item : draft.items) item = new_id[item];
  draft.item_names = std::move(ranking.distinct);
}

// Brings the runs of lines that share a key together, in key order.
void group_by_key(Batch& draft) {
  if (draft.keys.is_ascending()) return;
  const size_t runs = draft.keys.size();
  // Short runs mean that the lines came shuffled.
  Ranking ranking = rank_names(draft.keys, 2 * runs > draft.line_count());
  draft.keys = std::move(ranking.distinct);

  // One place ahead, so that filling each basket leaves its end, the next one's start, behind.
  Vector<uint32_t> starts(draft.keys.size() + 2, 0);
  for (size_t run = 0; run < runs; ++run) {
    checkpoint(run);
    starts[ranking.rank_of[run] + 2] += draft.starts[run + 1] - draft.starts[run];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Vector<ItemId> items(draft.line_count());
  Vector<Utility> utilities(draft.line_count());
  for (size_t run = 0; run < runs; ++run) {
    checkpoint(run);
    uint32_t to = starts[ranking.rank_of[run] + 1];
    for (uint32_t line = draft.starts[run]; line < draft.starts[run + 1]; ++line, ++to) {
      items[to] = draft.items[line];
      utilities[to] = draft.utilities[line];
    }
    starts[ranking.rank_of[run] + 1] = to;
  }
  starts.pop_back();
  draft.starts = std::move(starts);
  draft.items = std::move(items);
  draft.utilities = std::move(utilities);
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

}  // namespace

Utility turnover_of(std::span<const Utility> utilities) {
  // Halves are summed apart, so that the loop needs no test and still cannot wrap.
  uint64_t high = 0;
  uint64_t low = 0;
  for (const Utility utility : utilities) {
    high += magnitude(utility) >> 32;
    low += magnitude(utility) & UINT32_MAX;
  }
  return static_cast<Utility>(std::min<__int128>((static_cast<__int128>(high) << 32) + low, turnover_limit));
}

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

Batch canonical(Batch draft) {
  rank_items(draft);
  group_by_key(draft);
  const bool repeats = sort_lines(draft.starts, draft.items.data(), draft.utilities.data());
  drop_spare_decimals(draft);
  if (turnover_of(draft.utilities) == turnover_limit) throw_overflow();
  if (repeats) {
    add_repeated_lines(draft);
    drop_spare_decimals(draft);
  }
  return draft;
}

Batch merged(Vector<Batch> batches) {
  if (batches.size() == 1) return std::move(batches[0]);
  Batch draft;
  if (batches.empty()) return draft;
  draft.keys = Names(batches[0].keys.kind());
  size_t lines = 0;
  size_t baskets = 0;
  for (const Batch& batch : batches) {
    lines += batch.line_count();
    baskets += batch.basket_count();
    draft.decimals = std::max(draft.decimals, batch.decimals);
  }
  check_line_count(lines);
  draft.keys.reserve(baskets);
  draft.starts.reserve(baskets + 1);
  draft.items.resize(lines);
  draft.utilities.resize(lines);
  draft.item_names = Names(batches[0].item_names.kind());

  // Batches in key order often need no regrouping.
  std::erase_if(batches, [](const Batch& batch) { return batch.basket_count() == 0; });
  std::ranges::sort(batches, {}, [](const Batch& batch) { return batch.keys[0]; });
  for (Batch& batch : batches) {
    const uint32_t first_line = draft.starts.back();
    const ItemId first_item = draft.item_names.size();
    for (size_t item = 0; item < batch.item_names.size(); ++item)
      draft.item_names.push_back(batch.item_names[item]);
    for (size_t basket = 0; basket < batch.basket_count(); ++basket) {
      checkpoint(basket);
      draft.keys.push_back(batch.keys[basket]);
      draft.starts.push_back(first_line + batch.starts[basket + 1]);
    }
    std::ranges::transform(batch.items, draft.items.data() + first_line,
                           [&](ItemId item) { return first_item + item; });
    if (batch.decimals != draft.decimals)
      for (Utility& utility : batch.utilities) utility = rescaled({utility, batch.decimals}, draft.decimals);
    std::ranges::copy(batch.utilities, draft.utilities.data() + first_line);
    batch = Batch();
  }
  return canonical(std::move(draft));
}

}  // namespace itemsets
