// As Highway's shared library loads, it spends milliseconds measuring the clock for its benchmarking tools,
// and every session and parallel worker would wait for that. It calls this function to do so, and the dynamic
// linker finds ours first. Nothing else in Highway reads the result.
#include <cstdint>

namespace hwy::platform {

[[gnu::visibility("default")]] uint64_t TimerResolution() {  // NOLINT(readability-identifier-naming)
  return 1;
}

}  // namespace hwy::platform
