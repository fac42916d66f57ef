#include "core/partners/pairs.hpp"

namespace itemsets {
namespace {

PairScores::Totals totals_of(const Batch& batch) {
  PairScores::Totals totals;
  for_each_step(batch.basket_count(), [&](size_t basket) { totals.add(batch.items_of(basket).size(), 1); });
  return totals;
}

}  // namespace

PairScores::PairScores(Catalogue catalogue, const Totals& totals)
    : catalogue_(std::move(catalogue)), basket_count_(totals.baskets) {
  supports_.reserve(catalogue_.supports.size());
  for (const ItemId item : catalogue_.best_sellers) supports_.push_back(catalogue_.supports[item]);
  const auto lines = static_cast<double>(std::max<uint64_t>(totals.lines, 1));
  chance_weight_ = static_cast<double>(totals.weight_of_all_pairs) / weight_unit / (lines * lines);
}

PairedBaskets::PairedBaskets(const Batch& batch, bool with_earnings)
    : PairScores(catalogue_of(batch.item_names, item_supports(batch)), totals_of(batch)),
      baskets_(batch, catalogue_.best_sellers) {
  if (with_earnings) catalogue_.usual_earnings = usual_earnings_in(baskets_, batch.decimals);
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
