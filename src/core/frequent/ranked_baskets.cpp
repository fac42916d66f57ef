#include "core/frequent/ranked_baskets.hpp"

#include "core/baskets/lists.hpp"
#include "core/baskets/sort_lines.hpp"
#include "core/constraints/search_order.hpp"

namespace itemsets {
namespace {

// The places of the counts, from the highest down. Stable, and linear in the highest.
Vector<uint32_t> highest_first(std::span<const uint32_t> counts) {
  if (counts.empty()) return {};
  const uint32_t highest = std::ranges::max(counts);
  const auto for_each_place = [&](const auto& add) {
    for (uint32_t place = 0; place < counts.size(); ++place) add(highest - counts[place], place);
  };
  return grouped(size_t{highest} + 1, for_each_place).members;
}

}  // namespace

Vector<ItemId> best_sellers(std::span<const Count> supports) { return highest_first(supports); }

RankedBaskets::RankedBaskets(const Batch& source, Vector<ItemId> items)
    : items_(std::move(items)), starts_(source.starts.size()) {
  Vector<Rank> rank_of(source.item_names.size(), no_rank);
  for (Rank rank = 0; rank < item_count(); ++rank) rank_of[items_[rank]] = rank;
  Rank* __restrict ranks = make_room(ranks_, source.line_count());
  Utility* __restrict utilities = make_room(utilities_, source.line_count());
  uint32_t kept = starts_[0] = 0;
  // Loops over baskets are predicted well when those of one size come together.
  const Vector<uint32_t> baskets = highest_first(sizes_from_starts(source.starts));
  for (size_t at = 0; at < baskets.size(); ++at) {
    checkpoint();
    for (uint32_t line = source.starts[baskets[at]], end = source.starts[baskets[at] + 1]; line < end;
         ++line) {
      ranks[kept] = rank_of[source.items[line]];
      utilities[kept] = source.utilities[line];
      kept += ranks[kept] != no_rank ? 1 : 0;
    }
    starts_[at + 1] = kept;
  }
  ranks_.resize(kept);
  utilities_.resize(kept);
  sort_lines(starts_, ranks_.data(), utilities_.data());
  sales_ = ItemSales(starts_, ranks_, item_count());
}

}  // namespace itemsets
