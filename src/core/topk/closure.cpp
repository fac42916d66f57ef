#include "core/topk/closure.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Both ascend.
void keep_common(Vector<Rank>& ranks, std::span<const Rank> basket) {
  size_t kept = 0;
  for (size_t at = 0, line = 0; at < ranks.size() && line < basket.size();) {
    const Rank rank = ranks[at];
    const Rank other = basket[line];
    if (rank == other) ranks[kept++] = rank;
    at += rank <= other ? 1 : 0;
    line += other <= rank ? 1 : 0;
  }
  ranks.resize(kept);
}

}  // namespace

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
