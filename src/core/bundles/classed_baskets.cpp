#include "core/bundles/classed_baskets.hpp"

#include "core/baskets/lists.hpp"
#include "core/baskets/sort_lines.hpp"

namespace itemsets {
namespace {

constexpr uint32_t word_bits = 64;
// An item is common if one in this many baskets has it, so its bitmap takes at most 16 bytes for each sale.
constexpr size_t baskets_per_common_sale = 128;

}  // namespace

ClassedBaskets::ClassedBaskets(const Batch& batch, const SearchOrder& order)
    : class_sizes_(baskets_by_class(batch)), item_supports_(order.size() * class_count(), 0) {
  const Lists by_class = grouped(class_count(), [&](const auto& add) {
    for (Count basket = 0; basket < batch.basket_count(); ++basket)
      add(size_class_of(batch.items_of(basket).size()), basket);
  });
  ranks.resize(batch.line_count());
  utilities.resize(batch.line_count());
  for (const Count basket : by_class.members) add_basket(batch, basket, order);
  ranks.resize(starts.back());
  utilities.resize(starts.back());
  sort_lines(starts, ranks.data(), utilities.data());
  sales = ItemSales(starts, ranks, order.size());
  make_bitmaps(order.size());
}

void ClassedBaskets::add_basket(const Batch& batch, Count basket, const SearchOrder& order) {
  checkpoint();
  const uint32_t size_class = size_class_of(batch.items_of(basket).size());
  uint32_t end = starts.back();
  for (size_t line = batch.starts[basket], stop = batch.starts[basket + 1]; line < stop; ++line) {
    const Rank rank = order.rank_of(batch.items[line]);
    if (rank == no_rank) continue;
    ++item_supports_[rank * class_count() + size_class];
    ranks[end] = rank;
    utilities[end++] = batch.utilities[line];
  }
  if (end - starts.back() < 2) return;
  starts.push_back(end);
  classes.push_back(size_class);
}

void ClassedBaskets::make_bitmaps(Rank rank_count) {
  first_words_.push_back(0);
  for (size_t size_class = 0; size_class < class_count(); ++size_class) {
    const auto own = std::ranges::equal_range(classes, size_class);
    bit_shifts_.push_back(first_words_.back() * word_bits - (own.begin() - classes.begin()));
    first_words_.push_back(first_words_.back() + (own.size() + word_bits - 1) / word_bits);
  }
  bitmaps_.resize(rank_count);
  for (Rank rank = 0; rank < rank_count; ++rank) {
    checkpoint();
    if (sales[rank].size() * baskets_per_common_sale <= classes.size()) continue;
    bitmaps_[rank].assign(first_words_.back(), 0);
    for (const Sale& sale : sales[rank]) {
      const uint32_t bit = sale.basket + bit_shifts_[classes[sale.basket]];
      bitmaps_[rank][bit / word_bits] |= uint64_t{1} << bit % word_bits;
    }
  }
}

Rank ClassedBaskets::rarest_of(std::span<const Rank> itemset) const {
  return std::ranges::min(itemset, {}, [&](Rank rank) { return sales[rank].size(); });
}

uint32_t ClassedBaskets::line_of(Count basket, Rank rank) const {
  uint32_t line = starts[basket];
  for (uint32_t range = starts[basket + 1] - line; range > 1; range -= range / 2)
    line += ranks[line + range / 2] <= rank ? range / 2 : 0;
  return ranks[line] == rank ? line : no_line;
}

bool ClassedBaskets::holds(Count basket, Rank rank) const {
  if (bitmaps_[rank].empty()) return line_of(basket, rank) != no_line;
  const uint32_t bit = basket + bit_shifts_[classes[basket]];
  return (bitmaps_[rank][bit / word_bits] >> bit % word_bits & 1) != 0;
}

void ClassedBaskets::count_supports(std::span<const Rank> itemset, std::span<Count> supports) const {
  checkpoint();
  std::ranges::fill(supports, 0);
  const Rank rarest = rarest_of(itemset);
  if (bitmaps_[rarest].empty()) {
    for (const Sale& sale : sales[rarest]) {
      const auto is_there = [&](Rank rank) { return rank == rarest || holds(sale.basket, rank); };
      supports[classes[sale.basket]] += std::ranges::all_of(itemset, is_there) ? 1 : 0;
    }
    return;
  }
  for (size_t size_class = 0; size_class < class_count(); ++size_class) {
    // Few enough for the first level of the cache.
    std::array<uint64_t, 256> words;
    const uint32_t end = first_words_[size_class + 1];
    for (uint32_t first = first_words_[size_class]; first < end; first += words.size()) {
      const size_t count = std::min<size_t>(end - first, words.size());
      std::copy_n(&bitmaps_[rarest][first], count, words.begin());
      for (const Rank rank : itemset) {
        if (rank == rarest) continue;
        const uint64_t* own = &bitmaps_[rank][first];
        for (size_t word = 0; word < count; ++word) words[word] &= own[word];
      }
      for (size_t word = 0; word < count; ++word) supports[size_class] += std::popcount(words[word]);
    }
  }
}

}  // namespace itemsets
