#include "core/topk/closure.hpp"

#include <algorithm>

#include "core/baskets/lists.hpp"
#include "core/runtime/bits.hpp"

namespace itemsets {

bool ClosureCheck::by_baskets(const Window& window, std::span<const Rank> itemset, Count support,
                              Rank first_unchecked) {
  Vector<Rank> wanted(itemset.begin(), itemset.end());
  std::ranges::sort(wanted);
  Vector<Rank> common;
  bool first = true;
  for (const Run& run : window.lists().runs_of(wanted.back())) {
    const Rank* ranks = run.lines->ranks.data();
    for (const Occurrence occurrence : run.occurrences) {
      checkpoint();
      ++baskets_read_;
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

void ClosureCheck::make_bitmaps(const Window& window, Rank rarest) {
  bitmaps_.assign(window.sums().size() * width_, 0);
  for (const Run& run : window.lists().runs_of(rarest)) {
    const Rank* ranks = run.lines->ranks.data();
    for (const Occurrence occurrence : run.occurrences) {
      checkpoint();
      const size_t number = baskets_.size();
      baskets_.emplace_back(ranks + occurrence.first_line, ranks + batch_of(run).end_of_basket(occurrence));
      for (const Rank rank : baskets_.back())
        bitmaps_[rank * width_ + number / word_bits] |= uint64_t{1} << number % word_bits;
    }
  }
}

bool ClosureCheck::by_bitmaps(std::span<const Rank> itemset) {
  holders_.assign(width_, ~uint64_t{0});
  for (const Rank rank : itemset)
    std::ranges::transform(holders_, bitmap_of(rank), holders_.begin(), std::bit_and());
  const size_t word = std::ranges::find_if(holders_, std::identity()) - holders_.begin();
  const auto is_in_all = [&](Rank rank) {
    return std::ranges::equal(std::span(holders_).subspan(word), bitmap_of(rank).subspan(word),
                              [](uint64_t held, uint64_t own) { return (held & ~own) == 0; });
  };
  const std::span<const Rank> basket = baskets_[word * word_bits + std::countr_zero(holders_[word])];
  return std::ranges::count_if(basket, is_in_all) == std::ssize(itemset);
}

bool ClosureCheck::is_closed(const Window& window, std::span<const Rank> itemset, Count support,
                             Rank first_unchecked) {
  // Making the bitmaps takes about as long as reading each basket so many times.
  constexpr size_t readings_before_bitmaps = 6;
  const Rank rarest = std::ranges::max(itemset);
  if (std::exchange(rarest_, rarest) != rarest) {
    baskets_read_ = 0;
    baskets_.clear();
  }
  const size_t basket_count = window.sums()[rarest].support;
  width_ = (basket_count + word_bits - 1) / word_bits;
  // They take no more memory than the window's utilities.
  if (baskets_.empty() && baskets_read_ >= readings_before_bitmaps * basket_count &&
      window.sums().size() * width_ <= window.line_count())
    make_bitmaps(window, rarest);
  return baskets_.empty() ? by_baskets(window, itemset, support, first_unchecked) : by_bitmaps(itemset);
}

}  // namespace itemsets
