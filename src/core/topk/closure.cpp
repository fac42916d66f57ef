#include "core/topk/closure.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {

bool is_closed(const Window& window, std::span<const Rank> itemset, Rank first_unchecked) {
  Vector<Rank> wanted(itemset.begin(), itemset.end());
  std::ranges::sort(wanted);
  Vector<Rank> common;
  bool first = true;
  for (const Run& run : window.lists()[wanted.back()].runs) {
    const Rank* ranks = run.batch->ranks.data();
    for (const Occurrence occurrence : run.occurrences) {
      checkpoint();
      if (!std::ranges::includes(std::span(ranks + occurrence.first_line, ranks + occurrence.line + 1),
                                 wanted))
        continue;
      const std::span basket(ranks + occurrence.first_line, ranks + run.batch->end_of_basket(occurrence));
      if (std::exchange(first, false)) {
        std::set_difference(std::ranges::lower_bound(basket, first_unchecked), basket.end(), wanted.begin(),
                            wanted.end(), std::back_inserter(common));
      } else {
        std::erase_if(common, [&](Rank rank) { return !std::ranges::binary_search(basket, rank); });
      }
      if (common.empty()) return true;
    }
  }
  return false;
}

}  // namespace itemsets
