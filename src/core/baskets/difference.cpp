#include "core/baskets/difference.hpp"

#include <algorithm>
#include <ranges>

#include "core/runtime/threads.hpp"

namespace itemsets {

UnlikeBaskets unlike_baskets(const Batch& before, const Batch& after, Likeness likeness) {
  const auto lines = [](const Batch& batch, Count basket) {
    return std::views::iota(batch.starts[basket], batch.starts[basket + 1]);
  };
  const auto same_line = [&](uint32_t old_line, uint32_t new_line) {
    return before.item_names[before.items[old_line]] == after.item_names[after.items[new_line]] &&
           (likeness == Likeness::items ||
            static_cast<__int128>(before.utilities[old_line]) * powers_of_ten[after.decimals] ==
                static_cast<__int128>(after.utilities[new_line]) * powers_of_ten[before.decimals]);
  };
  UnlikeBaskets unlike;
  Count old_basket = 0;
  Count new_basket = 0;
  while (old_basket < before.basket_count() || new_basket < after.basket_count()) {
    checkpoint(old_basket + new_basket);
    const auto order = old_basket == before.basket_count() ? std::strong_ordering::greater
                       : new_basket == after.basket_count()
                           ? std::strong_ordering::less
                           : before.keys[old_basket] <=> after.keys[new_basket];
    const bool alike =
        order == 0 && std::ranges::equal(lines(before, old_basket), lines(after, new_basket), same_line);
    if (order <= 0 && !alike) unlike.gone.push_back(old_basket);
    if (order >= 0 && !alike) unlike.come.push_back(new_basket);
    old_basket += order <= 0 ? 1 : 0;
    new_basket += order >= 0 ? 1 : 0;
  }
  return unlike;
}

}  // namespace itemsets
