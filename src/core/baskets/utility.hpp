// Exact decimal utilities.
#pragma once

#include <array>
#include <cstdint>

namespace itemsets {

// A count of 10^-decimals, where `decimals` is shared by everything in one batch or window.
using Utility = int64_t;

inline constexpr int max_decimals = 6;
inline constexpr std::array<Utility, max_decimals + 1> powers_of_ten{1,      10,      100,      1'000,
                                                                     10'000, 100'000, 1'000'000};

// Turnover is the sum of the utilities' magnitudes. A value's is below this, so no sum or bound overflows.
inline constexpr Utility turnover_limit = 1'000'000'000'000'000'000;

struct Decimal {
  Utility digits;
  int decimals;
};

[[noreturn]] void throw_overflow();

// The same amount counted in a finer unit.
inline Utility rescaled(Decimal amount, int decimals) {
  Utility result = 0;
  if (__builtin_mul_overflow(amount.digits, powers_of_ten[decimals - amount.decimals], &result))
    throw_overflow();
  return result;
}

inline uint64_t magnitude(Utility utility) {
  return utility < 0 ? 0 - static_cast<uint64_t>(utility) : static_cast<uint64_t>(utility);
}

}  // namespace itemsets
