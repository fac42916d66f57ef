#include "core/links/basket_index.hpp"

#include "core/runtime/bits.hpp"

namespace itemsets {
namespace {

// After so many rare items few words are left, and the order of the others matters little.
constexpr ptrdiff_t items_worth_ordering = 3;
// Work is counted in searches for a word. One takes as long as this many steps along a list.
constexpr size_t steps_per_search = 4;
// Noting the places of this many words takes as long as bisecting a list for one.
constexpr size_t words_per_bisection = 32;

}  // namespace

BasketIndex::BasketIndex(const Batch& batch)
    : word_count_(batch.basket_count() / word_bits + 1), places_(word_count_, 0) {
  const Lists baskets_of_items = grouped(batch.item_names.size(), [&](const auto& add) {
    for (Count basket = 0; basket < batch.basket_count(); ++basket)
      for (const ItemId item : batch.items_of(basket)) add(item, basket);
  });
  for (size_t item = 0; item < baskets_of_items.size(); ++item) {
    uint32_t last_number = UINT32_MAX;
    for (const Count basket : baskets_of_items[item]) {
      checkpoint();
      if (std::exchange(last_number, basket / word_bits) != basket / word_bits) {
        word_numbers_.members.push_back(last_number);
        bits_.push_back(0);
      }
      bits_.back() |= uint64_t{1} << basket % word_bits;
    }
    word_numbers_.close();
  }
}

template <class Use>
void BasketIndex::meet(ItemId item, const Use& use) {
  checkpoint();
  const std::span<const uint32_t> numbers = word_numbers_[item];
  uint64_t* bits = bits_.data() + word_numbers_.starts[item];
  const size_t missing = word_count_ - numbers.size();
  const auto use_at = [&](size_t place, Word word) {
    word.baskets &= 0 - uint64_t{numbers[place] == word.number};
    use(word, bits[place]);
  };
  work_ += found_words_.size();
  if (missing > 0 && numbers.size() < words_per_bisection * found_words_.size()) {
    for (uint32_t place = 0; place < numbers.size(); ++place) places_[numbers[place]] = place;
    for (const Word word : found_words_)
      use_at(std::min<size_t>(places_[word.number], numbers.size() - 1), word);
    return;
  }
  for (const Word word : found_words_) {
    // A word lies at most as many places before its number as words are missing: a common item needs no
    // search.
    size_t place = word.number - std::min<size_t>(word.number, missing);
    for (size_t range = std::min<size_t>(word.number + 1, numbers.size()) - place; range > 1;
         range -= range / 2)
      place += numbers[place + range / 2] <= word.number ? range / 2 : 0;
    use_at(place, word);
  }
}

const Vector<Count>& BasketIndex::find(std::span<const ItemId> items) {
  sought_.assign(items.begin(), items.end());
  // Rare items first, since they leave the fewest words to look up.
  const auto rarity = [&](ItemId item) { return std::pair(word_numbers_[item].size(), item); };
  const auto rarest_end = sought_.begin() + std::min(items_worth_ordering, std::ssize(sought_));
  std::ranges::partial_sort(sought_, rarest_end, {}, rarity);

  found_words_.clear();
  for (uint32_t at = word_numbers_.starts[sought_[0]]; at < word_numbers_.starts[sought_[0] + 1]; ++at)
    if (bits_[at] != 0) found_words_.push_back({word_numbers_.members[at], bits_[at]});
  for (size_t index = 1; index < sought_.size() && !found_words_.empty(); ++index) {
    size_t kept = 0;
    meet(sought_[index], [&](Word word, uint64_t bits) {
      found_words_[kept] = {word.number, word.baskets & bits};
      kept += (word.baskets & bits) != 0 ? 1 : 0;
    });
    found_words_.resize(kept);
  }

  found_.clear();
  for (const Word& word : found_words_)
    for (uint64_t rest = word.baskets; rest != 0; rest &= rest - 1)
      found_.push_back(word.number * word_bits + std::countr_zero(rest));
  work_ +=
      sought_.size() + word_numbers_[sought_[0]].size() / steps_per_search + found_.size() / steps_per_search;
  return found_;
}

void BasketIndex::remove_found() {
  for (const ItemId item : sought_) meet(item, [](Word word, uint64_t& bits) { bits &= ~word.baskets; });
}

}  // namespace itemsets
