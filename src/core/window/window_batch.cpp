#include "core/window/window_batch.hpp"

#include <bit>

#include "core/baskets/sort_lines.hpp"
#include "core/runtime/threads.hpp"
#include "core/window/reach.hpp"

namespace itemsets {
namespace {

// Calls visit(starts) for runs of baskets with a few hundred lines. Work on a basket's lines ends in a branch
// that cannot be predicted, so work that waits for memory is done apart, in one loop for the whole block.
template <class Visit>
void for_each_block(std::span<const uint32_t> starts, const Visit& visit) {
  constexpr uint32_t block_lines = 256;
  while (starts.size() > 1) {
    checkpoint();
    size_t baskets = 1;
    while (baskets + 1 < starts.size() && starts[baskets] - starts[0] < block_lines) ++baskets;
    visit(starts.first(baskets + 1));
    starts = starts.subspan(baskets);
  }
}

}  // namespace

WindowBatch::WindowBatch(Batch batch, int decimals, uint64_t source)
    : fingerprint(source),
      keys(std::move(batch.keys)),
      item_names(std::move(batch.item_names)),
      items(item_names.size(), Item{}),
      starts(std::move(batch.starts)),

      utilities(std::move(batch.utilities)) {
  ranks.reserve(line_count() + line_padding);
  ranks.assign(batch.items.begin(), batch.items.end());
  ranks.resize(line_count() + line_padding, 0);
  if (batch.decimals != decimals)
    for (Utility& utility : utilities) utility = rescaled({utility, batch.decimals}, decimals);
  Utility signs = 0;
  for (const Utility utility : utilities) signs |= utility;
  has_losses_ = signs < 0;

  // A part must have work enough to pay for a thread, and for its copy of the items.
  const size_t parts =
      std::min<size_t>(free_workers(), line_count() / std::max<size_t>(25'000, 3 * items.size()));
  if (parts > 1) part_items_.assign(parts, items);
  Vector<Utility> most_gains(part_count());
  parallel_for(
      part_count(), [&](unsigned /*worker*/, size_t index) { most_gains[index] = weigh(part(index)); },
      line_count());
  add_up_parts();
  reach_shift =
      std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(std::ranges::max(most_gains)))) - 31, 0);
}

WindowBatch::Part WindowBatch::part(size_t index) {
  const size_t first = keys.size() * index / part_count();
  const size_t end = keys.size() * (index + 1) / part_count();
  return {std::span(starts).subspan(first, end - first + 1),
          part_items_.empty() ? items : part_items_[index]};
}

void WindowBatch::add_up_parts() {
  for (size_t place = 0; place < items.size() && !part_items_.empty(); ++place) {
    items[place].sums = {};
    for (const Vector<Item>& own : part_items_) items[place].sums.add(own[place].sums, 1);
    items[place].end = part_items_.back()[place].end;
  }
}

// Returns the most that one basket gains.
Utility WindowBatch::weigh(const Part& part) const {
  struct Weight {
    Utility twu;
    Utility support;
  };
  Vector<Weight> weights(part.items.size(), Weight{});
  const Utility* amounts = utilities.data();
  Utility most_gains = 0;
  Vector<Utility> basket_gains;
  for_each_block(part.starts, [&](std::span<const uint32_t> block) {
    basket_gains.resize(block.back() - block.front() + line_padding);
    Utility* __restrict gains_at = basket_gains.data();
    for (size_t basket = 0; basket + 1 < block.size(); ++basket) {
      const uint32_t end = block[basket + 1];
      Utility gains = 0;
      for (uint32_t line = block[basket]; line < end; ++line) gains += std::max<Utility>(amounts[line], 0);
      for (uint32_t line = block[basket]; line < end; line += line_padding)
        std::fill_n(gains_at + (line - block.front()), line_padding, gains);
      most_gains = std::max(most_gains, gains);
    }
    for (uint32_t line = block.front(), end = block.back(); line < end; ++line) {
      Weight& weight = weights[ranks[line]];
      weight.twu += gains_at[line - block.front()];
      ++weight.support;
    }
  });
  for (size_t place = 0; place < weights.size(); ++place)
    part.items[place].sums = {.twu = weights[place].twu,
                              .support = static_cast<Count>(weights[place].support)};
  return most_gains;
}

// Only the batch's own ranks are filled in, so a small batch costs little in a large catalogue.
Vector<uint32_t> WindowBatch::places_by_rank(size_t rank_count) const {
  Vector<uint32_t> places(rank_count);
  for (uint32_t place = 0; place < items.size(); ++place) places[items[place].rank] = place;
  return places;
}

void WindowBatch::index(size_t rank_count, uint32_t max_size) {
  uint32_t first = 0;
  for (size_t place = 0; place < items.size(); ++place) {
    for (size_t index = 0; index < part_count(); ++index) {
      Item& item = part_items_.empty() ? items[place] : part_items_[index][place];
      item.sums = {.twu = item.sums.twu, .support = item.sums.support};
      item.end = std::exchange(first, first + item.sums.support);
    }
  }
  occurrences.resize(line_count());
  Vector<Rank> rank_at(items.size());
  std::ranges::transform(items, rank_at.begin(), &Item::rank);
  const Vector<uint32_t> places = places_by_rank(rank_count);
  const auto index_part = [&](unsigned /*worker*/, size_t index) {
    const Part own = part(index);
    for (Rank& rank : std::span(ranks.data() + own.starts.front(), ranks.data() + own.starts.back()))
      rank = rank_at[rank];
    sort_lines(own.starts, ranks.data(), utilities.data());
    with_reach_of(max_size - 1, items.size(),
                  [&](const auto& reach_of) { list_occurrences(own, places.data(), reach_of); });
    if (has_losses_) count_losses(own, places.data());
  };
  parallel_for(part_count(), index_part, line_count());
  add_up_parts();
  part_items_ = {};
}

template <class ReachOf>
void WindowBatch::list_occurrences(const Part& part, const uint32_t* places, const ReachOf& reach_of) {
  struct Pending {
    Utility reach;
    Utility staple_reach;
    Item* item;
    uint32_t first_line;
  };
  Vector<Pending> pending;
  // In locals, since the compiler cannot tell that the stores below leave them alone.
  const Utility* amounts = utilities.data();
  const Rank* line_ranks = ranks.data();
  Occurrence* entries = occurrences.data();
  Item* own = part.items.data();
  const int shift = reach_shift;
  const Utility rounding = (Utility{1} << shift) - 1;
  for_each_block(part.starts, [&](std::span<const uint32_t> block) {
    pending.resize(block.back() - block.front());
    Pending* __restrict next = pending.data();
    for (size_t basket = 0; basket + 1 < block.size(); ++basket) {
      const uint32_t first_line = block[basket];
      Reach earlier;
      Utility staples = 0;
      for (uint32_t line = first_line, end = block[basket + 1]; line < end; ++line) {
        const Utility utility = amounts[line];
        const Rank rank = line_ranks[line];
        Item* item = own + places[rank];
        __builtin_prefetch(item);
        *next++ = {std::max<Utility>(utility + reach_of(earlier), 0), std::max<Utility>(utility + staples, 0),
                   item, first_line};
        earlier.add(utility);
        staples += std::max<Utility>(utility, 0) & -static_cast<Utility>(rank < staple_ranks);
      }
    }
    uint32_t line = block.front();
    for (const auto [reach, staple_reach, item, first_line] : pending) {
      item->sums.utility += amounts[line];
      item->sums.reach += reach;
      item->sums.staple_reach += staple_reach;
      Occurrence* entry = entries + item->end++;
      __builtin_prefetch(entry + 8, 1);
      *entry = {first_line, line++, static_cast<uint32_t>((reach + rounding) >> shift)};
    }
  });
}

void WindowBatch::count_losses(const Part& part, const uint32_t* places) const {
  for (size_t basket = 0; basket + 1 < part.starts.size(); ++basket) {
    checkpoint(basket);
    Utility losses = 0;
    for (uint32_t line = part.starts[basket]; line < part.starts[basket + 1]; ++line) {
      losses -= std::min<Utility>(utilities[line], 0);
      part.items[places[ranks[line]]].sums.losses += losses;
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
