#include <gtest/gtest.h>

#include "core/support.hpp"

namespace itemsets::testing {
namespace {

TEST(MemoryLimit, AnInnerLimitAllowsNoMoreThanTheOuterHasLeft) {
  size_t held_outside = 0;
  const MemoryLimit outer(1000, held_outside);
  const Bytes taken(600);
  size_t held_inside = 0;
  const MemoryLimit inner(1'000'000, held_inside);
  EXPECT_EQ(spare_bytes(), 400U);
  EXPECT_EQ(error_of([] { return Bytes(400); }), std::nullopt);
  EXPECT_EQ(error_of([] { return Bytes(401); }), ErrorKind::memory_limit);
}

TEST(MemoryLimit, ATighterInnerLimitHoldsOnlyWhileItLives) {
  size_t held_outside = 0;
  const MemoryLimit outer(1000, held_outside);
  Bytes kept;
  size_t held_inside = 0;
  {
    const MemoryLimit inner(100, held_inside);
    EXPECT_EQ(error_of([] { return Bytes(101); }), ErrorKind::memory_limit);
    kept = Bytes(70);
  }
  EXPECT_EQ(held_inside, 70U);
  EXPECT_EQ(spare_bytes(), 930U);
}

}  // namespace
}  // namespace itemsets::testing
