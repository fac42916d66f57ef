#include "core/topk/by_basket/overlap_table.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

constexpr uint32_t no_column = UINT32_MAX;

}  // namespace

inline void OverlapTable::add_to_sum(uint32_t basket, Utility gain) {
  summed_[summed_count_] = basket;
  summed_count_ += static_cast<size_t>(sums_[basket] == 0) & static_cast<size_t>(gain > 0);
  sums_[basket] += gain;
}

// The most that the root and later baskets gain with the items. Sets that of each item too.
Utility OverlapTable::bound_by_later_baskets(const BasketLists& lists, uint32_t root, Count most_support) {
  for (Option& item : items_) {
    checkpoint();
    const std::span<const uint32_t> numbers = lists.numbers_of(item.item);
    const Utility* utilities = lists.utilities_of(item.item);
    BasketLists::ItemGain gain;
    for (size_t at = std::ranges::lower_bound(numbers, root) - numbers.begin(); at < numbers.size(); ++at) {
      gain.add(lists.excess_of(utilities[at]));
      add_to_sum(numbers[at], std::max<Utility>(utilities[at], 0));
    }
    item.utility = lists.gain_in(most_support, gain);
  }
  gains_.clear();
  for (const uint32_t basket : std::span(summed_).first(std::exchange(summed_count_, 0)))
    gains_.push_back(std::exchange(sums_[basket], 0));
  const auto end = gains_.begin() + std::min<ptrdiff_t>(most_support, std::ssize(gains_));
  std::ranges::partial_sort(gains_, end, std::greater());
  return std::accumulate(gains_.begin(), end, Utility{0});
}

void OverlapTable::add_row(const BasketLists& lists, uint32_t basket) {
  checkpoint();
  const size_t first = bits.size();
  baskets.push_back(basket);
  bits.resize(first + width, 0);
  excess_words.resize(first + width, {0, 0});
  const BasketLists::Basket& own = lists[basket];
  for (size_t line = 0; line < own.ranks.size(); ++line) {
    const uint32_t column = column_of_[own.ranks[line]];
    if (column == no_column) continue;
    const Word bit = Word{1} << column % word_bits;
    bits[first + column / word_bits] |= bit;
    const Utility excess = lists.excess_of(own.utilities[line]);
    if (excess == 0) continue;
    Excesses& word = excess_words[first + column / word_bits];
    if (word.columns == 0) word.first = excesses.size();
    word.columns |= bit;
    excesses.push_back(excess);
  }
}

bool OverlapTable::has_barred_column(Rows rows, const Block& block) const {
  for (size_t word = 0; word < width; ++word) {
    Word common = block.barred_columns[word];
    for (size_t at = 0; common != 0 && at < rows.size(); ++at) common &= bits_of(rows[at].number)[word];
    if (common != 0) return true;
  }
  return false;
}

bool OverlapTable::fill(const BasketLists& lists, uint32_t root, Count least_support, Count most_support,
                        Utility threshold, Allowance::Meter& meter, Block& block) {
  sums_.resize(lists.size(), 0);
  summed_.resize(lists.size() + 1);
  column_of_.resize(lists.item_count(), no_column);
  items_.clear();
  for (const Rank rank : lists[root].ranks) {
    meter.spend(lists.numbers_of(rank).size());
    if (lists.numbers_of(rank).size() >= least_support) items_.push_back({rank, 0});
  }
  if (bound_by_later_baskets(lists, root, most_support) < threshold) return false;

  for (uint32_t column = 0; column < items_.size(); ++column) {
    checkpoint();
    column_of_[items_[column].item] = column;
    for (const uint32_t basket : lists.numbers_of(items_[column].item))
      add_to_sum(basket, items_[column].utility);
  }
  width = (items_.size() + lanes * word_bits - 1) / (lanes * word_bits) * lanes;
  baskets.clear();
  bits.clear();
  excess_words.clear();
  excesses.clear();
  block.rows.clear();
  block.barred.clear();
  Count losing = 0;
  for (const uint32_t basket : std::span(summed_).first(std::exchange(summed_count_, 0))) {
    if (std::exchange(sums_[basket], 0) < threshold) continue;
    if (lists[basket].gain == 0) {
      ++losing;
      continue;
    }
    (basket < root ? block.barred : block.rows).push_back({static_cast<uint32_t>(baskets.size()), 0, 0});
    add_row(lists, basket);
    meter.spend(width + lists[basket].ranks.size());
  }
  block.columns.assign(width, 0);
  block.barred_columns.assign(width, 0);
  for (uint32_t column = 0; column < items_.size(); ++column) {
    column_of_[items_[column].item] = no_column;
    block.columns[column / word_bits] |= Word{1} << column % word_bits;
  }
  block.least_support = least_support - std::min(losing, least_support - 1);
  block.most_support = most_support;
  block.most_excess = turnover_limit;
  return true;
}

}  // namespace itemsets
