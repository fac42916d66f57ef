#include "core/frequent/ranked_baskets.hpp"

#include "core/baskets/lists.hpp"
#include "core/baskets/sort_lines.hpp"

namespace itemsets {
namespace {

constexpr Rank unranked = UINT32_MAX;

// The places of the counts that reach `least`, from the highest down. Stable, and linear in the highest.
Vector<uint32_t> highest_first(std::span<const uint32_t> counts, uint64_t least) {
  if (counts.empty()) return {};
  const uint32_t highest = std::ranges::max(counts);
  const auto for_each_place = [&](const auto& add) {
    for (uint32_t place = 0; place < counts.size(); ++place)
      if (counts[place] >= least) add(highest - counts[place], place);
  };
  return grouped(size_t{highest} + 1, for_each_place).members;
}

}  // namespace

Vector<ItemId> best_sellers(std::span<const Count> supports, uint64_t min_support) {
  return highest_first(supports, min_support);
}

struct RankedBaskets::Source {
  size_t item_count;
  const uint32_t* starts;
  const ItemId* items;
  const Utility* utilities;
};

template <class Basket, class NumberOf>
void RankedBaskets::copy_lines(const Source& source, std::span<const Basket> baskets,
                               const NumberOf& number_of) {
  Vector<Rank> rank_of(source.item_count, unranked);
  for (Rank rank = 0; rank < item_count(); ++rank) rank_of[items_[rank]] = rank;
  size_t most_lines = 0;
  for (const Basket& basket : baskets)
    most_lines += source.starts[number_of(basket) + 1] - source.starts[number_of(basket)];
  starts_.resize(baskets.size() + 1);
  Rank* __restrict ranks = make_room(ranks_, most_lines);
  Utility* __restrict utilities = make_room(utilities_, most_lines);
  uint32_t kept = starts_[0] = 0;
  for (size_t at = 0; at < baskets.size(); ++at) {
    checkpoint();
    const uint32_t* own = source.starts + number_of(baskets[at]);
    for (uint32_t line = own[0], end = own[1]; line < end; ++line) {
      ranks[kept] = rank_of[source.items[line]];
      utilities[kept] = source.utilities[line];
      kept += ranks[kept] != unranked ? 1 : 0;
    }
    starts_[at + 1] = kept;
  }
  ranks_.resize(kept);
  utilities_.resize(kept);
  sort_lines(starts_, ranks_.data(), utilities_.data());
  sales_ = ItemSales(starts_, ranks_, item_count());
}

RankedBaskets::RankedBaskets(const Batch& source, Vector<ItemId> items) : items_(std::move(items)) {
  const Vector<uint32_t> baskets = highest_first(sizes_from_starts(source.starts), 0);
  copy_lines({source.item_names.size(), source.starts.data(), source.items.data(), source.utilities.data()},
             std::span(baskets), std::identity());
}

RankedBaskets::RankedBaskets(const RankedBaskets& source, std::span<const Sale> sales, Vector<Rank> items)
    : items_(std::move(items)) {
  copy_lines({source.item_count(), source.starts_.data(), source.ranks(), source.utilities()}, sales,
             [](Sale sale) { return sale.basket; });
}

}  // namespace itemsets
