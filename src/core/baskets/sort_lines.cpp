#include "core/baskets/sort_lines.hpp"

#include <algorithm>
#include <array>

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
constexpr ItemId short_item_limit = ItemId{1} << (31 - place_bits);

// A line's place is the number of smaller keys. Quadratic, but free of the unpredictable branches that
// make a comparison sort of a few lines slow.
HWY_INLINE void sort_by_counting(ItemId* items, Utility* utilities, size_t size) {
  const hn::CappedTag<int32_t, 16> tag;
  std::array<int32_t, max_short_basket + 16> keys;
  std::array<int32_t, max_short_basket + 16> places;
  std::array<Utility, max_short_basket> unsorted;
  for (size_t line = 0; line < size; ++line) {
    keys[line] = static_cast<int32_t>(items[line] << place_bits | line);
    unsorted[line] = utilities[line];
  }
  for (size_t first = 0; first < size; first += hn::Lanes(tag)) {
    const auto own = hn::LoadU(tag, &keys[first]);
    auto smaller = hn::Zero(tag);
    for (size_t line = 0; line < size; ++line)
      smaller = hn::Sub(smaller, hn::VecFromMask(tag, hn::Lt(hn::Set(tag, keys[line]), own)));
    hn::StoreU(smaller, tag, &places[first]);
  }
  for (size_t line = 0; line < size; ++line) {
    items[places[line]] = static_cast<ItemId>(keys[line]) >> place_bits;
    utilities[places[line]] = unsorted[line];
  }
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

bool sort_each_basket(const uint32_t* starts, size_t baskets, ItemId* all_items, Utility* utilities) {
  const size_t short_basket = std::min(max_short_basket, 64 * hn::Lanes(hn::CappedTag<int32_t, 16>()));
  bool repeats = false;
  for (size_t basket = 0; basket < baskets; ++basket) {
    checkpoint();
    ItemId* items = all_items + starts[basket];
    const size_t size = starts[basket + 1] - starts[basket];
    ItemId* end = items + size;
    if (std::adjacent_find(items, end, std::greater_equal()) == end) continue;
    if (size <= short_basket && *std::max_element(items, end) < short_item_limit) {
      sort_by_counting(items, utilities + starts[basket], size);
    } else {
      sort_by_comparing(items, utilities + starts[basket], size);
    }
    repeats = repeats || std::adjacent_find(items, end) != end;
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
