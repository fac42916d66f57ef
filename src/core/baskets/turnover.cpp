// turnover_of() of batch.hpp, compiled for each instruction set: the oldest has no 64-bit magnitude.
#include <algorithm>

#include "core/baskets/batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/baskets/turnover.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {

Utility sum_magnitudes(const Utility* utilities, size_t count) {
  // Halves are summed apart, so that the loop needs no test and still cannot wrap.
  uint64_t high = 0;
  uint64_t low = 0;
  for (size_t line = 0; line < count; ++line) {
    high += magnitude(utilities[line]) >> 32;
    low += magnitude(utilities[line]) & UINT32_MAX;
  }
  return static_cast<Utility>(std::min<__int128>((static_cast<__int128>(high) << 32) + low, turnover_limit));
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(sum_magnitudes);

Utility turnover_of(std::span<const Utility> utilities) {
  return HWY_DYNAMIC_DISPATCH(sum_magnitudes)(utilities.data(), utilities.size());
}

}  // namespace itemsets
#endif
