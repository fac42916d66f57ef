// How a numeric lies on disk, which pg_upgrade keeps fixed and PostgreSQL does not export: a header word, in
// the long form a weight, and then digits. The weight is the power of the base that the first digit counts.
#pragma once

#include <cstdint>

namespace itemsets::pg::numeric_layout {

inline constexpr int base = 10'000;

// Bits of the header.
inline constexpr uint16_t not_finite = 0xC000;
inline constexpr uint16_t long_negative = 0x4000;
inline constexpr uint16_t short_form = 0x8000;
inline constexpr uint16_t short_negative = 0x2000;
inline constexpr int short_decimals_shift = 7;
// Together, the weight in two's complement.
inline constexpr uint16_t short_weight_sign = 0x40;
inline constexpr uint16_t short_weight = 0x3F;

}  // namespace itemsets::pg::numeric_layout
