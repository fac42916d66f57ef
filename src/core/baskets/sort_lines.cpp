#include "core/baskets/sort_lines.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "core/baskets/blocks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/baskets/sort_lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A line's sort key is its item above its place in the block.
using Key = int32_t;
constexpr int place_bits = std::countr_zero(block_lines);
constexpr ItemId keyed_item_limit = ItemId{1} << (31 - place_bits);
constexpr size_t widest = 16;

using KeyTag = hn::CappedTag<Key, widest>;
using Keys = hn::Vec<KeyTag>;

// What follows is a bitonic sorting network, which has no branch that depends on the keys.

// Gives each lane the key of the one whose number differs from its own in these bits. Within four lanes a
// shuffle takes one cycle, and across them several.
template <unsigned bits>
HWY_INLINE Keys exchanged(Keys keys) {
  const KeyTag tag;
  if (bits == 1) return hn::Reverse2(tag, keys);
  if (bits == 2) return hn::Reverse2(tag, hn::Reverse4(tag, keys));
  if (bits == 3) return hn::Reverse4(tag, keys);
  return hn::TableLookupLanes(keys, hn::IndicesFromVec(tag, hn::Xor(hn::Iota(tag, 0), hn::Set(tag, bits))));
}

// Orders each lane with that other one.
template <unsigned bits>
HWY_INLINE Keys order_lanes(Keys keys) {
  const KeyTag tag;
  if (bits >= hn::Lanes(tag)) return keys;
  const Keys lanes = hn::Iota(tag, 0);
  const Keys others = exchanged<bits>(keys);
  return hn::IfThenElse(hn::TestBit(lanes, hn::Set(tag, std::bit_floor(bits))), hn::Max(keys, others),
                        hn::Min(keys, others));
}

template <unsigned... bits>
HWY_INLINE Keys order_in_turn(Keys keys) {
  ((keys = order_lanes<bits>(keys)), ...);
  return keys;
}

// Merges sorted vectors. Those past the end would hold only the highest key, and so are skipped.
HWY_INLINE void merge_vectors(Key* keys, size_t size) {
  const KeyTag tag;
  const size_t lanes = hn::Lanes(tag);
  for (size_t width = 2 * lanes; width < 2 * size; width *= 2) {
    for (size_t distance = width / 2; distance >= lanes; distance /= 2) {
      const bool mirrored = distance == width / 2;
      for (size_t high = distance; high < size; high = (high + lanes) | distance) {
        const size_t low = high ^ (mirrored ? width - lanes : distance);
        const auto facing = [&](Keys own) HWY_ATTR { return mirrored ? hn::Reverse(tag, own) : own; };
        const Keys one = hn::LoadU(tag, keys + low);
        const Keys other = facing(hn::LoadU(tag, keys + high));
        hn::StoreU(hn::Min(one, other), tag, keys + low);
        hn::StoreU(facing(hn::Max(one, other)), tag, keys + high);
      }
    }
    for (size_t first = 0; first < size; first += lanes)
      hn::StoreU(order_in_turn<8, 4, 2, 1>(hn::LoadU(tag, keys + first)), tag, keys + first);
  }
}

// Reads and writes up to a vector past the end.
HWY_INLINE void sort_keys(const Key* keys, size_t size, Key* sorted) {
  const KeyTag tag;
  size_t first = 0;
  do {
    const Keys own =
        hn::IfThenElse(hn::FirstN(tag, std::min(size - first, widest)), hn::LoadU(tag, keys + first),
                       hn::Set(tag, std::numeric_limits<Key>::max()));
    hn::StoreU(order_in_turn<1, 3, 1, 7, 2, 1, 15, 4, 2, 1>(own), tag, sorted + first);
    first += hn::Lanes(tag);
  } while (first < size);
  if (size > hn::Lanes(tag)) merge_vectors(sorted, size);
}

HWY_INLINE void sort_by_keys(BasketStarts block, ItemId* __restrict items, Utility* __restrict utilities) {
  std::array<Key, block_lines + widest> keys;
  std::array<Key, block_lines + widest> sorted;
  std::array<Utility, block_lines> unsorted;
  const uint32_t first = block.front();
  const uint32_t count = block.back() - first;
  items += first;
  utilities += first;
  for (uint32_t line = 0; line < count; ++line)
    keys[line] = static_cast<Key>(items[line] << place_bits | line);
  std::fill_n(&keys[count], widest, 0);
  std::copy_n(utilities, count, unsorted.data());
  for (size_t basket = 0; basket + 1 < block.size(); ++basket)
    sort_keys(&keys[block[basket] - first], block[basket + 1] - block[basket],
              &sorted[block[basket] - first]);
  for (uint32_t line = 0; line < count; ++line) items[line] = sorted[line] >> place_bits;
#pragma GCC unroll 4
  for (uint32_t line = 0; line < count; ++line) utilities[line] = unsorted[sorted[line] & (block_lines - 1)];
}

void sort_by_comparing(BasketStarts block, ItemId* items, Utility* utilities) {
  Vector<std::pair<ItemId, Utility>> lines;
  for (size_t basket = 0; basket + 1 < block.size(); ++basket) {
    lines.clear();
    for (size_t line = block[basket]; line < block[basket + 1]; ++line)
      lines.emplace_back(items[line], utilities[line]);
    std::sort(lines.begin(), lines.end(), [](const auto& left, const auto& right) {
      checkpoint();
      return left.first < right.first;
    });
    for (size_t at = 0; at < lines.size(); ++at)
      std::tie(items[block[basket] + at], utilities[block[basket] + at]) = lines[at];
  }
}

// Whether each basket's items rise: they may fail to only where a basket starts.
HWY_INLINE bool ascends(BasketStarts block, const ItemId* items) {
  uint32_t falls = 0;
  for (size_t line = block.front() + 1; line < block.back(); ++line) falls += items[line] <= items[line - 1];
  if (falls + 1 >= block.size()) return false;
  for (size_t basket = 1; basket + 1 < block.size(); ++basket)
    if (const uint32_t start = block[basket]; start > block[basket - 1] && start < block.back())
      falls -= items[start] <= items[start - 1];
  return falls == 0;
}

bool sort_block(BasketStarts block, ItemId* items, Utility* utilities) {
  if (ascends(block, items)) return false;
  ItemId highest = 0;
  for (size_t line = block.front(); line < block.back(); ++line) highest = std::max(highest, items[line]);
  if (block.back() - block.front() <= block_lines && highest < keyed_item_limit) {
    sort_by_keys(block, items, utilities);
  } else {
    sort_by_comparing(block, items, utilities);
  }
  return !ascends(block, items);
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(sort_block);

bool sort_lines(std::span<const uint32_t> starts, ItemId* items, Utility* utilities) {
  bool repeats = false;
  for_each_block(starts, [&](BasketStarts block) {
    repeats |= HWY_DYNAMIC_DISPATCH(sort_block)(block, items, utilities);
  });
  return repeats;
}

}  // namespace itemsets
#endif
