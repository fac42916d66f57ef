#include "core/partners/catalogue.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

double median_of(std::span<Utility> utilities, int decimals) {
  const auto middle = utilities.begin() + std::ssize(utilities) / 2;
  std::ranges::nth_element(utilities, middle, [](Utility left, Utility right) {
    checkpoint();
    return left < right;
  });
  const Utility below = utilities.size() % 2 == 1 ? *middle : *std::max_element(utilities.begin(), middle);
  return usual_earnings_between(below, *middle, decimals);
}

}  // namespace

Catalogue catalogue_of(Names names, Vector<Count> supports) {
  Vector<ItemId> by_support = best_sellers(supports);
  return {std::move(names), std::move(supports), {}, std::move(by_support)};
}

Vector<double> usual_earnings_in(const RankedBaskets& baskets, int decimals) {
  Vector<double> earnings(baskets.item_count());
  Vector<Vector<Utility>> buffers(worker_count());
  const auto find_median = [&](unsigned worker, size_t rank) {
    const std::span<const Sale> sales = baskets.sales_of(rank);
    Utility* utilities = make_room(buffers[worker], sales.size());
    for_each_step(sales.size(), [&](size_t at) { utilities[at] = baskets.utilities()[sales[at].line]; });
    earnings[baskets.source_items()[rank]] = median_of(buffers[worker], decimals);
  };
  parallel_for(baskets.item_count(), find_median, baskets.line_count());
  return earnings;
}

}  // namespace itemsets
