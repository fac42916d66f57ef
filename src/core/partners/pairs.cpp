#include "core/partners/pairs.hpp"

namespace itemsets {
namespace {

Catalogue catalogue_of(const Batch& batch) {
  Catalogue catalogue{batch.item_names, item_supports(batch), {}, {}};
  catalogue.best_sellers = best_sellers(catalogue.supports);
  return catalogue;
}

}  // namespace

PairedBaskets::PairedBaskets(const Batch& batch, bool with_earnings)
    : catalogue_(catalogue_of(batch)), baskets_(batch, catalogue_.best_sellers) {
  if (with_earnings) catalogue_.usual_earnings = usual_earnings_in(baskets_, batch.decimals);
  unsigned __int128 weight_of_all_pairs = 0;
  for_each_step(batch.basket_count(), [&](size_t basket) {
    const uint64_t size = batch.items_of(basket).size();
    weight_of_all_pairs += static_cast<unsigned __int128>(weight_of(size)) * size * (size - 1);
  });
  const auto lines = static_cast<double>(std::max<size_t>(batch.line_count(), 1));
  chance_weight_ = static_cast<double>(weight_of_all_pairs) / weight_unit / (lines * lines);
}

size_t PairCounter::add_up(const RankedBaskets& baskets, Rank item) {
  if (!std::exchange(is_clear_, false)) sums_.assign(baskets.item_count(), {});
  PairSums* __restrict sums = sums_.data();
  const Rank* ranks = baskets.ranks();
  const Utility* utilities = baskets.utilities();
  size_t line_count = 0;
  const std::span<const Sale> sales = baskets.sales_of(item);
  for (size_t at = 0; at < sales.size(); ++at) {
    checkpoint();
    const uint32_t ahead = baskets.line_ahead(sales, at);
    __builtin_prefetch(ranks + ahead);
    __builtin_prefetch(utilities + ahead);
    __builtin_prefetch(utilities + ahead + 8);
    const size_t first = baskets.first_line(sales[at].basket);
    const size_t end = baskets.end_line(sales[at].basket);
    const uint64_t weight = PairedBaskets::weight_of(end - first);
    const Utility own_utility = utilities[sales[at].line];
    for (size_t line = first; line < end; ++line) {
      PairSums& pair = sums[ranks[line]];
      ++pair.support;
      pair.weight += weight;
      pair.utility += own_utility + utilities[line];
    }
    line_count += end - first;
  }
  sums[item] = {};
  return line_count;
}

}  // namespace itemsets
