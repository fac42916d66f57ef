#include "core/partners/catalogue.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

double median_of(std::span<Utility> utilities) {
  const auto middle = utilities.begin() + std::ssize(utilities) / 2;
  std::ranges::nth_element(utilities, middle, [](Utility left, Utility right) {
    checkpoint();
    return left < right;
  });
  const Utility below = utilities.size() % 2 == 1 ? *middle : *std::max_element(utilities.begin(), middle);
  return static_cast<double>(below + *middle) / 2;
}

}  // namespace

Vector<double> usual_earnings_in(const RankedBaskets& baskets, int decimals) {
  Vector<double> earnings(baskets.item_count());
  Vector<Vector<Utility>> buffers(worker_count());
  const auto find_median = [&](unsigned worker, size_t rank) {
    const std::span<const Sale> sales = baskets.sales_of(rank);
    Utility* utilities = make_room(buffers[worker], sales.size());
    for_each_step(sales.size(), [&](size_t at) { utilities[at] = baskets.utilities()[sales[at].line]; });
    earnings[baskets.source_items()[rank]] =
        median_of(buffers[worker]) / static_cast<double>(powers_of_ten[decimals]);
  };
  parallel_for(baskets.item_count(), find_median, baskets.line_count());
  return earnings;
}

}  // namespace itemsets
