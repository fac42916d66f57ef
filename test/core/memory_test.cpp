#include <gtest/gtest.h>

#include "core/support.hpp"

namespace itemsets::testing {
namespace {

TEST(MemoryLimit, AnInnerLimitAllowsNoMoreThanTheOuterHasLeft) {
  size_t held_outside = 0;
  const MemoryLimit outer(1024, held_outside);
  const Bytes taken(600);  // and a header of 8
  size_t held_inside = 0;
  const MemoryLimit inner(1'000'000, held_inside);
  EXPECT_EQ(spare_bytes(), 416U);
  EXPECT_EQ(error_of([] { return Bytes(408); }), std::nullopt);
  EXPECT_EQ(error_of([] { return Bytes(409); }), ErrorKind::memory_limit);
}

TEST(MemoryLimit, ATighterInnerLimitHoldsOnlyWhileItLives) {
  size_t held_outside = 0;
  const MemoryLimit outer(1024, held_outside);
  Bytes kept;
  size_t held_inside = 0;
  {
    const MemoryLimit inner(100, held_inside);
    EXPECT_EQ(error_of([] { return Bytes(101); }), ErrorKind::memory_limit);
    kept = Bytes(70);
  }
  EXPECT_EQ(held_inside, 80U);
  EXPECT_EQ(spare_bytes(), 944U);
}

TEST(MemoryLimit, ASmallBlockCountsForWhatMallocTakes) {
  for (const size_t size : {1, 24, 25, 100, 1000}) {
    const size_t before = counted_bytes();
    Bytes block(size);
    EXPECT_GE(counted_bytes() - before, std::max<size_t>(size + sizeof(size_t), 32)) << size;
  }
}

}  // namespace
}  // namespace itemsets::testing
