#include "core/baskets/sort_lines.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/runtime/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/baskets/sort_lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A short basket's sort key is its item above its place, so that no two are equal.
constexpr int place_bits = 10;
constexpr size_t max_short_basket = size_t{1} << place_bits;
constexpr int32_t short_item_limit = 1 << (31 - place_bits);
constexpr size_t widest = 16;

using ItemTag = hn::CappedTag<int32_t, widest>;

// The vector loops below read up to `widest` lines past a basket's end.
HWY_INLINE auto load_items(const ItemId* items) {
  return hn::LoadU(ItemTag(), reinterpret_cast<const int32_t*>(items));
}

HWY_INLINE bool ascends(const ItemId* items, size_t size) {
  const ItemTag tag;
  for (size_t first = 0; first + 1 < size; first += hn::Lanes(tag)) {
    const auto rises = hn::Lt(load_items(items + first), load_items(items + first + 1));
    if (!hn::AllFalse(tag, hn::AndNot(rises, hn::FirstN(tag, std::min(size - 1 - first, widest)))))
      return false;
  }
  return true;
}

// A line's place is the number of smaller keys. Quadratic, but free of the unpredictable branches that
// make a comparison sort of a few lines slow. Does nothing, and returns false, if an item is too large.
HWY_INLINE bool sort_by_counting(ItemId* items, Utility* utilities, size_t size) {
  const ItemTag tag;
  std::array<int32_t, max_short_basket + widest> keys;
  std::array<int32_t, max_short_basket + widest> places;
  std::array<Utility, max_short_basket + widest> unsorted;
  for (size_t first = 0; first < size; first += hn::Lanes(tag)) {
    const auto own = load_items(items + first);
    if (!hn::AllTrue(tag, hn::Lt(own, hn::Set(tag, short_item_limit)))) return false;
    hn::StoreU(hn::Or(hn::ShiftLeft<place_bits>(own), hn::Iota(tag, first)), tag, &keys[first]);
    std::memcpy(&unsorted[first], utilities + first, hn::Lanes(tag) * sizeof(Utility));
  }
  for (size_t first = 0; first < size; first += hn::Lanes(tag)) {
    const auto own = hn::LoadU(tag, &keys[first]);
    auto smaller = hn::Zero(tag);
    for (size_t line = 0; line < size; ++line)
      smaller = hn::Sub(smaller, hn::ShiftRight<31>(hn::Sub(hn::Set(tag, keys[line]), own)));
    hn::StoreU(smaller, tag, &places[first]);
  }
  for (size_t line = 0; line < size; ++line) {
    items[places[line]] = static_cast<ItemId>(keys[line]) >> place_bits;
    utilities[places[line]] = unsorted[line];
  }
  return true;
}

void sort_by_comparing(ItemId* items, Utility* utilities, size_t size) {
  Vector<std::pair<ItemId, Utility>> lines(size);
  for (size_t line = 0; line < size; ++line) lines[line] = {items[line], utilities[line]};
  std::sort(lines.begin(), lines.end(), [](const auto& left, const auto& right) {
    checkpoint();
    return left.first < right.first;
  });
  for (size_t line = 0; line < size; ++line) std::tie(items[line], utilities[line]) = lines[line];
}

// Returns whether an item repeats.
HWY_INLINE bool sort_basket(ItemId* items, Utility* utilities, size_t size) {
  if (ascends(items, size)) return false;
  const bool is_short = size <= std::min(max_short_basket, 64 * hn::Lanes(ItemTag()));
  if (!is_short || !sort_by_counting(items, utilities, size)) sort_by_comparing(items, utilities, size);
  return std::adjacent_find(items, items + size) != items + size;
}

bool sort_each_basket(const uint32_t* starts, size_t baskets, ItemId* items, Utility* utilities) {
  bool repeats = false;
  for (size_t basket = 0; basket < baskets; ++basket) {
    checkpoint();
    const uint32_t first = starts[basket];
    const size_t size = starts[basket + 1] - first;
    if (starts[basket + 1] + widest <= starts[baskets]) {
      repeats |= sort_basket(items + first, utilities + first, size);
    } else if (size > max_short_basket) {
      sort_by_comparing(items + first, utilities + first, size);
      repeats |= std::adjacent_find(items + first, items + first + size) != items + first + size;
    } else if (size > 1) {
      // Too near the end to read past, so it is sorted in a copy.
      std::array<ItemId, max_short_basket + widest> own_items;
      std::array<Utility, max_short_basket + widest> own_utilities;
      std::fill_n(std::copy_n(items + first, size, own_items.data()), widest, 0);
      std::copy_n(utilities + first, size, own_utilities.data());
      repeats |= sort_basket(own_items.data(), own_utilities.data(), size);
      std::copy_n(own_items.data(), size, items + first);
      std::copy_n(own_utilities.data(), size, utilities + first);
    }
  }
  return repeats;
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(sort_each_basket);

bool sort_lines(std::span<const uint32_t> starts, ItemId* items, Utility* utilities) {
  return HWY_DYNAMIC_DISPATCH(sort_each_basket)(starts.data(), starts.size() - 1, items, utilities);
}

}  // namespace itemsets
#endif
