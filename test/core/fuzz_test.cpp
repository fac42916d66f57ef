// The fuzz target under a seeded mutator, for any compiler. `make test-all` runs it under libFuzzer too.
#include <gtest/gtest.h>

#include "fuzz/value_target.hpp"

namespace itemsets::testing {
namespace {

void mutate(Random& random, Bytes& bytes) {
  const auto place = bytes.begin() + between(random, 0, static_cast<int>(bytes.size()) - 1);
  const int kind = between(random, 0, 9);
  if (kind < 3) {
    *place ^= 1 << between(random, 0, 7);
  } else if (kind < 6) {
    *place += between(random, -2, 2);
  } else if (kind < 8) {
    *place = std::array{0, 1, 127, 128, 248, 255}[between(random, 0, 5)];
  } else if (kind == 8) {
    bytes.insert(place, between(random, 1, 8), chance(random, 50) ? 255 : static_cast<uint8_t>(random()));
  } else {
    bytes.erase(place);
  }
}

TEST(Fuzz, MutatedValuesAreRefusedOrMinedRightly) {
  Random random(1);
  int accepted = 0;
  int refused = 0;
  for (int seeds = 0; seeds < 100; ++seeds) {
    const Bytes seed = seed_value(random);
    ASSERT_TRUE(fuzz_value(seed));
    for (int round = 0; round < 40; ++round) {
      Bytes bytes = seed;
      for (int changes = between(random, 1, 3); changes > 0; --changes) mutate(random, bytes);
      ++(fuzz_value(bytes) ? accepted : refused);
    }
  }
  // Both sides of the reader have to be reached.
  EXPECT_GT(accepted, 400);
  EXPECT_GT(refused, 400);
}

}  // namespace
}  // namespace itemsets::testing
