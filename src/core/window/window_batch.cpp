#include "core/window/window_batch.hpp"

#include "core/baskets/sort_lines.hpp"
#include "core/runtime/threads.hpp"
#include "core/window/reach.hpp"

namespace itemsets {

WindowBatch::WindowBatch(Batch batch, int decimals, uint64_t source)
    : fingerprint(source),
      keys(std::move(batch.keys)),
      item_names(std::move(batch.item_names)),
      items(item_names.size(), Item{}),
      starts(std::move(batch.starts)),
      ranks(std::move(batch.items)),
      utilities(std::move(batch.utilities)) {
  if (batch.decimals != decimals)
    for (Utility& utility : utilities) utility = rescaled({utility, batch.decimals}, decimals);
  for (size_t basket = 0; basket < keys.size(); ++basket) {
    checkpoint(basket);
    const uint32_t end = starts[basket + 1];
    Utility gains = 0;
    for (uint32_t line = starts[basket]; line < end; ++line) gains += std::max<Utility>(utilities[line], 0);
    for (uint32_t line = starts[basket]; line < end; ++line) {
      ItemSums& sums = items[ranks[line]].sums;
      sums.twu += gains;
      ++sums.support;
    }
  }
}

// Only the batch's own ranks are filled in, so a small batch costs little in a large catalogue.
Vector<uint32_t> WindowBatch::places_by_rank(size_t rank_count) const {
  Vector<uint32_t> places(rank_count);
  for (uint32_t place = 0; place < items.size(); ++place) places[items[place].rank] = place;
  return places;
}

void WindowBatch::index(size_t rank_count, uint32_t max_size) {
  for (Rank& rank : ranks) rank = items[rank].rank;
  sort_lines(starts, ranks.data(), utilities.data());

  uint32_t first = 0;
  for (Item& item : items) {
    item.sums = {.twu = item.sums.twu, .support = item.sums.support};
    item.end = std::exchange(first, first + item.sums.support);
  }
  occurrences.resize(ranks.size());
  const Vector<uint32_t> places = places_by_rank(rank_count);
  for (size_t basket = 0; basket < keys.size(); ++basket) {
    checkpoint(basket);
    const uint32_t first_line = starts[basket];
    const uint32_t end = starts[basket + 1];
    Reach earlier;
    Utility losses = 0;
    for (uint32_t line = first_line; line < end; ++line) {
      const Utility utility = utilities[line];
      Item& item = items[places[ranks[line]]];
      losses -= std::min<Utility>(utility, 0);
      item.sums.utility += utility;
      item.sums.reach += std::max<Utility>(utility + earlier.of(max_size - 1), 0);
      item.sums.losses += losses;
      occurrences[item.end++] = {first_line, line};
      earlier.add(utility);
    }
  }
}

void WindowBatch::unindex(size_t rank_count) {
  const Vector<uint32_t> places = places_by_rank(rank_count);
  for (Rank& rank : ranks) rank = places[rank];
}

uint32_t WindowBatch::end_of_basket(Occurrence occurrence) const {
  return *std::ranges::upper_bound(starts, occurrence.line);
}

}  // namespace itemsets
