#include "core/baskets/item_sales.hpp"

#include <numeric>

#include "core/runtime/threads.hpp"

namespace itemsets {

ItemSales::ItemSales(std::span<const uint32_t> starts, std::span<const ItemId> items, size_t item_count)
    : sales_(items.size()) {
  Vector<uint32_t> next(item_count + 1, 0);
  for_each_step(items.size(), [&](size_t line) { ++next[items[line]]; });
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  first_sale_ = next;
  for (Count basket = 0; basket + 1 < starts.size(); ++basket) {
    checkpoint();
    for (uint32_t line = starts[basket], end = starts[basket + 1]; line < end; ++line)
      sales_[next[items[line]]++] = {basket, line};
  }
}

}  // namespace itemsets
