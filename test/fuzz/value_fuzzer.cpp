// libFuzzer's entry points; test/suites/fuzz.sh runs it.
#include "fuzz/value_target.hpp"

using namespace itemsets;

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

// Now and then a fresh sound value, so that no corpus need be kept.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  if (seed % 256 != 0) return LLVMFuzzerMutate(data, size, max_size);
  testing::Random random(seed);
  const Bytes fresh = testing::seed_value(random);
  return std::copy_n(fresh.begin(), std::min(fresh.size(), max_size), data) - data;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  testing::fuzz_value({data, size});
  return 0;
}
