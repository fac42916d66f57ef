// A thread that is safe inside a server process.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>
#include <memory>

namespace itemsets {

// Unlike std::thread, it takes no signals, and its stack does not depend on `ulimit -s`.
class HelperThread {
 public:
  // Room for the deepest search. Only the pages in use take memory.
  static constexpr size_t stack_bytes = size_t{8} << 20;

  // Null if the system has no thread to spare. `work` must not throw.
  static std::unique_ptr<HelperThread> start(std::move_only_function<void()> work);

  // Waits for the work to end.
  ~HelperThread();
  HelperThread(const HelperThread&) = delete;
  HelperThread& operator=(const HelperThread&) = delete;

 private:
  explicit HelperThread(std::move_only_function<void()> work);

  std::move_only_function<void()> work_;
  pthread_t handle_{};
  bool is_started_ = false;
};

}  // namespace itemsets
