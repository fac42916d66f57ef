// Vectors of 64-bit words. Compiled once for each instruction set, inside the files that Highway dispatches.
#if defined(ITEMSETS_CLOSED_WORDS) == defined(HWY_TARGET_TOGGLE)
#ifdef ITEMSETS_CLOSED_WORDS
#undef ITEMSETS_CLOSED_WORDS
#else
#define ITEMSETS_CLOSED_WORDS
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstdint>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace itemsets::closed::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint64_t, 8>;

// Stores the chosen lanes side by side. Highway's CompressStore is several times slower: GCC copies its
// table to the stack on every call, and with AVX-512 it takes an instruction that some processors emulate.
class Packing {
 public:
  HWY_INLINE explicit Packing(hn::Mask<Words> chosen) {
    const Words tag;
    std::array<uint8_t, 8> bits;
    hn::StoreMaskBits(tag, chosen, bits.data());
    count_ = std::popcount(bits[0]);
    lanes_ = lanes_of[bits[0]];
  }

  size_t count() const { return count_; }

  HWY_INLINE void store(hn::Vec<Words> words, uint64_t* out) const {
    const Words tag;
    const auto lanes = hn::Shr(hn::Set(tag, lanes_), hn::ShiftLeft<2>(hn::Iota(tag, 0)));
    hn::StoreU(hn::TableLookupLanes(words, hn::IndicesFromVec(tag, hn::And(lanes, hn::Set(tag, 7)))), tag,
               out);
  }

 private:
  // For each mask, the places of its bits, four bits to each.
  static constexpr auto lanes_of = [] {
    std::array<uint64_t, 256> table{};
    for (unsigned mask = 1; mask < table.size(); ++mask)
      table[mask] = table[mask & (mask - 1)] << 4 | static_cast<unsigned>(std::countr_zero(mask));
    return table;
  }();

  size_t count_;
  uint64_t lanes_;
};

// Bit b of each result tells whether the word has bits[b]. Both arrays have room for two more vectors.
HWY_INLINE void gather_bits(const uint64_t* words, size_t count, std::span<const uint64_t> bits,
                            uint64_t* out) {
  const Words tag;
  for (size_t at = 0; at < count; at += 2 * hn::Lanes(tag)) {
    const auto first = hn::LoadU(tag, words + at);
    const auto second = hn::LoadU(tag, words + at + hn::Lanes(tag));
    auto first_bits = hn::Zero(tag);
    auto second_bits = hn::Zero(tag);
    for (size_t place = bits.size(); place-- > 0;) {
      const auto bit = hn::Set(tag, bits[place]);
      first_bits = hn::Sub(hn::Add(first_bits, first_bits), hn::VecFromMask(tag, hn::TestBit(first, bit)));
      second_bits =
          hn::Sub(hn::Add(second_bits, second_bits), hn::VecFromMask(tag, hn::TestBit(second, bit)));
    }
    hn::StoreU(first_bits, tag, out + at);
    hn::StoreU(second_bits, tag, out + at + hn::Lanes(tag));
  }
}

}  // namespace itemsets::closed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
