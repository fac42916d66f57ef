// A clock that does not depend on the machine: it counts checkpoints.
#pragma once

#include <utility>

#include "core/runtime/threads.hpp"

namespace itemsets::testing {

struct OutOfSteps {};

// While it lives the core runs on one thread, and is cancelled with OutOfSteps after that many checkpoints.
class StepLimit {
 public:
  explicit StepLimit(size_t limit) : before_(std::exchange(host, {&always_pending_, count_step, 1})) {
    steps_ = 0;
    limit_ = limit;
  }
  ~StepLimit() { host = before_; }
  StepLimit(const StepLimit&) = delete;
  StepLimit& operator=(const StepLimit&) = delete;

  static size_t steps() { return steps_; }

 private:
  static void count_step() {
    if (++steps_ > limit_) throw OutOfSteps();
  }

  static inline const volatile std::sig_atomic_t always_pending_ = 1;
  static inline size_t steps_ = 0;
  static inline size_t limit_ = 0;
  Host before_;
};

}  // namespace itemsets::testing
