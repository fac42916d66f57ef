#include "core/window/window_batch.hpp"

#include <bit>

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

      utilities(std::move(batch.utilities)) {
  ranks.reserve(line_count() + line_padding);
  ranks.assign(batch.items.begin(), batch.items.end());
  if (batch.decimals != decimals)
    for (Utility& utility : utilities) utility = rescaled({utility, batch.decimals}, decimals);
  Utility signs = 0;
  for (const Utility utility : utilities) signs |= utility;
  has_losses_ = signs < 0;
  Utility most_gains = 0;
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
    most_gains = std::max(most_gains, gains);
  }
  reach_shift = std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(most_gains))) - 31, 0);
  ranks.resize(ranks.size() + line_padding, 0);
}

// Only the batch's own ranks are filled in, so a small batch costs little in a large catalogue.
Vector<uint32_t> WindowBatch::places_by_rank(size_t rank_count) const {
  Vector<uint32_t> places(rank_count);
  for (uint32_t place = 0; place < items.size(); ++place) places[items[place].rank] = place;
  return places;
}

void WindowBatch::index(size_t rank_count, uint32_t max_size) {
  for (Rank& rank : std::span(ranks).first(line_count())) rank = items[rank].rank;
  sort_lines(starts, ranks.data(), utilities.data());

  uint32_t first = 0;
  for (Item& item : items) {
    item.sums = {.twu = item.sums.twu, .support = item.sums.support};
    item.end = std::exchange(first, first + item.sums.support);
  }
  occurrences.resize(line_count());
  const Vector<uint32_t> places = places_by_rank(rank_count);
  // In locals, since the compiler cannot tell that the stores below leave them alone.
  const auto index_baskets = [&, shift = reach_shift, items = items.data(), ranks = ranks.data(),
                              utilities = utilities.data(),
                              occurrences = occurrences.data()](const auto& reach_of) {
    const Utility rounding = (Utility{1} << shift) - 1;
    for (size_t basket = 0; basket < keys.size(); ++basket) {
      checkpoint(basket);
      const uint32_t first_line = starts[basket];
      Reach earlier;
      Utility staples = 0;
      for (uint32_t line = first_line, end = starts[basket + 1]; line < end; ++line) {
        const Utility utility = utilities[line];
        const Rank rank = ranks[line];
        const Utility reach = std::max<Utility>(utility + reach_of(earlier), 0);
        Item& item = items[places[rank]];
        item.sums.utility += utility;
        item.sums.reach += reach;
        item.sums.staple_reach += std::max<Utility>(utility + staples, 0);
        occurrences[item.end++] = {first_line, line, static_cast<uint32_t>((reach + rounding) >> shift)};
        earlier.add(utility);
        staples = rank < staple_ranks ? earlier.gains() : staples;
      }
    }
  };
  with_reach_of(max_size - 1, items.size(), index_baskets);
  if (has_losses_) count_losses(places);
}

void WindowBatch::count_losses(const Vector<uint32_t>& places) {
  for (size_t basket = 0; basket < keys.size(); ++basket) {
    checkpoint(basket);
    Utility losses = 0;
    for (uint32_t line = starts[basket]; line < starts[basket + 1]; ++line) {
      losses -= std::min<Utility>(utilities[line], 0);
      items[places[ranks[line]]].sums.losses += losses;
    }
  }
}

void WindowBatch::unindex(size_t rank_count) {
  const Vector<uint32_t> places = places_by_rank(rank_count);
  for (Rank& rank : std::span(ranks).first(line_count())) rank = places[rank];
}

uint32_t WindowBatch::end_of_basket(Occurrence occurrence) const {
  return *std::ranges::upper_bound(starts, occurrence.line);
}

}  // namespace itemsets
