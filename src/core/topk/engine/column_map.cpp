#include "core/topk/engine/column_map.hpp"

#include <array>
#include <climits>

#include "core/runtime/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/topk/engine/column_map.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The numbers of the lanes that the mask has, and then any. Up to eight lanes Highway 1.0's Compress copies
// its table to the stack on every call, which took longer than all the rest.
template <class Tag>
HWY_INLINE hn::Vec<Tag> lanes_of(Tag tag, hn::Mask<Tag> mask) {
  if constexpr (hn::MaxLanes(Tag()) > CHAR_BIT) {
    return hn::Compress(hn::Iota(tag, 0), mask);
  } else {
    static constexpr auto bits_of_byte = [] {
      std::array<std::array<uint8_t, CHAR_BIT>, 1 << CHAR_BIT> table{};
      for (size_t byte = 0; byte < table.size(); ++byte)
        for (size_t bit = 0, count = 0; bit < CHAR_BIT; ++bit)
          if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
      return table;
    }();
    std::array<uint8_t, sizeof(uint64_t)> bytes;
    hn::StoreMaskBits(tag, mask, bytes.data());
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<uint8_t, Tag>(), bits_of_byte[bytes[0]].data()));
  }
}

// Most rows take one step, and so no branch that could be mispredicted.
template <class WordsAt>
HWY_INLINE uint32_t select_with(const FlatRows& rows, uint32_t least, ColumnMap::Selection to,
                                const WordsAt& words_at) {
  const hn::CappedTag<uint32_t, line_padding> tag;
  const uint32_t* columns = rows.columns.data();
  const uint32_t* starts = rows.starts;
  const auto first_offsets = hn::Iota(tag, 0);
  uint32_t row_count = 0;
  uint32_t start = 0;
  for (size_t row = 0, old_count = rows.row_count; row < old_count; ++row) {
    checkpoint(row);
    const uint32_t size = starts[row + 1] - starts[row];
    const uint32_t* own = columns + starts[row];
    uint32_t end = start;
    uint32_t done = 0;
    do {
      const auto offsets = hn::Add(first_offsets, hn::Set(tag, done));
      const auto in_row = hn::Lt(offsets, hn::Set(tag, size));
      const auto old = hn::IfThenElseZero(in_row, hn::LoadU(tag, own + done));
      const auto bits = hn::Shr(words_at(hn::ShiftRight<5>(old)), hn::And(old, hn::Set(tag, 31)));
      const auto kept = hn::And(in_row, hn::TestBit(bits, hn::Set(tag, 1)));
      const auto lanes = lanes_of(tag, kept);
      hn::StoreU(hn::TableLookupLanes(old, hn::IndicesFromVec(tag, lanes)), tag, to.columns + end);
      hn::StoreU(hn::Add(lanes, hn::Set(tag, done)), tag, to.offsets + end);
      hn::StoreU(hn::Set(tag, row_count), tag, to.row_of + end);
      end += hn::CountTrue(tag, kept);
      done += hn::Lanes(tag);
    } while (done < size);
    to.old_rows[row_count] = row;
    to.starts[row_count] = start;
    const uint32_t stays = -static_cast<uint32_t>(end - start >= least);
    row_count -= stays;
    start += (end - start) & stays;
  }
  to.starts[row_count] = start;
  return row_count;
}

// Gathering is slow, so the bits stay in a register if the words that are not zero fit one.
uint32_t select_lines(const FlatRows& rows, const uint32_t* words, uint32_t used_words, uint32_t least,
                      const ColumnMap::Selection& to) {
  const hn::CappedTag<uint32_t, line_padding> tag;
  if (used_words < hn::Lanes(tag)) {
    const auto table = hn::LoadU(tag, words);
    return select_with(rows, least, to, [&](auto places) HWY_ATTR {
      return hn::TableLookupLanes(table, hn::IndicesFromVec(tag, hn::Min(places, hn::Set(tag, used_words))));
    });
  }
  return select_with(rows, least, to, [&](auto places) HWY_ATTR {
    return hn::GatherIndex(tag, words, hn::BitCast(hn::RebindToSigned<decltype(tag)>(), places));
  });
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(select_lines);

void ColumnMap::assign(size_t column_count, std::span<const uint32_t> kept) {
  if (places_.size() < column_count) places_.resize(column_count);
  std::fill_n(bits_.begin(), std::exchange(used_words_, 0), 0);
  bits_.resize(std::max<size_t>(bits_.size(), column_count / 32 + line_padding), 0);
  for (uint32_t place = 0; place < kept.size(); ++place) {
    const uint32_t column = kept[place];
    places_[column] = place;
    bits_[column / 32] |= 1U << column % 32;
    used_words_ = std::max<size_t>(used_words_, column / 32 + 1);
  }
}

uint32_t ColumnMap::select(const FlatRows& rows, uint32_t least, const Selection& to) const {
  return HWY_DYNAMIC_DISPATCH(select_lines)(rows, bits_.data(), used_words_, least, to);
}

}  // namespace itemsets
#endif
