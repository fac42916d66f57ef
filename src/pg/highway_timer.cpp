// As Highway's shared library loads, it spends milliseconds measuring the clock for its benchmarking tools,
// and every session and parallel worker would wait for that. It calls this function to do so, and the dynamic
// linker finds ours first. Nothing else in Highway reads the result. It is weak, so that a static Highway
// that defines it still links.
#include <cstdint>

namespace hwy::platform {

[[gnu::weak, gnu::visibility("default")]] uint64_t
TimerResolution() {  // NOLINT(readability-identifier-naming)
  return 1;
}

}  // namespace hwy::platform
