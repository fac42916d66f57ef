#include "core/bundles/classed_baskets.hpp"

#include "core/runtime/bits.hpp"

namespace itemsets {
namespace {

// An item is common if one in this many baskets has it, so its bitmap takes at most 16 bytes for each sale.
constexpr size_t baskets_per_common_sale = 128;

}  // namespace

ClassedBaskets::ClassedBaskets(const Batch& batch, Vector<ItemId> items)
    : RankedBaskets(batch, std::move(items)),
      class_sizes_(baskets_by_class(batch)),
      classes_(basket_count()),
      item_supports_(item_count() * class_count(), 0),
      bitmaps_(item_count()) {
  // The smallest baskets come last.
  Count first_basket = basket_count();
  for (size_t size_class = 0; size_class < class_count(); ++size_class) {
    const Count size = class_sizes_[size_class];
    first_basket -= size;
    std::fill_n(classes_.begin() + first_basket, size, size_class);
    bit_shifts_.push_back(first_words_.back() * word_bits - first_basket);
    first_words_.push_back(first_words_.back() + (size + word_bits - 1) / word_bits);
  }
  parallel_for(item_count(), [&](unsigned /*worker*/, size_t rank) { index_item(rank); });
}

void ClassedBaskets::index_item(Rank rank) {
  std::span<const Sale> sales = sales_of(rank);
  if (sales.size() * baskets_per_common_sale > basket_count()) {
    bitmaps_[rank].assign(first_words_.back(), 0);
    for_each_step(sales.size(), [&](size_t sale) {
      const uint32_t bit = bit_of(sales[sale].basket);
      bitmaps_[rank][bit / word_bits] |= uint64_t{1} << bit % word_bits;
    });
  }
  while (!sales.empty()) {
    const uint8_t size_class = classes_[sales[0].basket];
    const auto is_in_class = [&](const Sale& sale) { return classes_[sale.basket] == size_class; };
    const size_t count = std::ranges::partition_point(sales, is_in_class) - sales.begin();
    item_supports_[rank * class_count() + size_class] = count;
    sales = sales.subspan(count);
  }
}

Rank ClassedBaskets::rarest_of(std::span<const Rank> itemset) const {
  return std::ranges::min(itemset, {}, [&](Rank rank) { return support_of(rank); });
}

uint32_t ClassedBaskets::line_near(Count basket, Rank rank) const {
  uint32_t line = first_line(basket);
  for (uint32_t range = end_line(basket) - line; range > 1; range -= range / 2)
    line += ranks()[line + range / 2] <= rank ? range / 2 : 0;
  return line;
}

bool ClassedBaskets::holds_rest(Count basket, std::span<const Rank> itemset, Rank held) const {
  const uint32_t bit = bit_of(basket);
  return std::ranges::all_of(itemset, [&](Rank rank) {
    if (rank == held) return true;
    if (bitmaps_[rank].empty()) return ranks()[line_near(basket, rank)] == rank;
    return (bitmaps_[rank][bit / word_bits] >> bit % word_bits & 1) != 0;
  });
}

void ClassedBaskets::count_supports(std::span<const Rank> itemset, std::span<Count> supports) const {
  checkpoint();
  std::ranges::fill(supports, 0);
  const Rank rarest = rarest_of(itemset);
  if (bitmaps_[rarest].empty()) {
    for (const Sale& sale : sales_of(rarest))
      supports[classes_[sale.basket]] += holds_rest(sale.basket, itemset, rarest) ? 1 : 0;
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
