#include "core/topk/closure.hpp"

#include <algorithm>

#include "core/baskets/lists.hpp"

namespace itemsets {

bool is_closed(const Window& window, std::span<const Rank> itemset, Count support, Rank first_unchecked) {
  Vector<Rank> wanted(itemset.begin(), itemset.end());
  std::ranges::sort(wanted);
  Vector<Rank> common;
  bool first = true;
  for (const Run& run : window.lists().runs_of(wanted.back())) {
    const Rank* ranks = run.lines->ranks.data();
    for (const Occurrence occurrence : run.occurrences) {
      checkpoint();
      const std::span before(ranks + occurrence.first_line, ranks + occurrence.line + 1);
      // The rarest items rule out most baskets, and sooner than a walk through a long one does.
      const auto is_there = [&](Rank rank) { return std::ranges::binary_search(before, rank); };
      constexpr ptrdiff_t rarest = 16;
      if (!std::all_of(wanted.rbegin(), wanted.rbegin() + std::min(std::ssize(wanted), rarest), is_there) ||
          (std::ssize(wanted) > rarest && !std::ranges::includes(before, wanted)))
        continue;
      const std::span basket(ranks + occurrence.first_line, ranks + batch_of(run).end_of_basket(occurrence));
      if (std::exchange(first, false)) {
        std::set_difference(std::ranges::lower_bound(basket, first_unchecked), basket.end(), wanted.begin(),
                            wanted.end(), std::back_inserter(common));
        std::erase_if(common, [&](Rank rank) { return window.sums()[rank].support < support; });
      } else {
        keep_common(common, basket);
      }
      if (common.empty()) return true;
    }
  }
  return false;
}

}  // namespace itemsets
