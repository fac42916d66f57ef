// Compiled once for each instruction set, inside the files that Highway dispatches.
#if defined(ITEMSETS_CLOSED_GATHER_BITS) == defined(HWY_TARGET_TOGGLE)
#ifdef ITEMSETS_CLOSED_GATHER_BITS
#undef ITEMSETS_CLOSED_GATHER_BITS
#else
#define ITEMSETS_CLOSED_GATHER_BITS
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace itemsets::closed::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint64_t, 8>;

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
