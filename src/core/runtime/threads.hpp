// Threads, and stopping on request.
#pragma once

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <functional>

namespace itemsets {

// What the program around the core provides.
struct Host {
  const volatile std::sig_atomic_t* interrupt_pending;
  // Runs on the calling thread with every other one parked. Throws to end the call.
  void (*service_interrupt)();
  unsigned max_threads;
};
extern Host host;

namespace detail {
extern std::atomic<bool> team_failed;
extern bool helpers_exist;  // changes only while there are none
void attend();
}  // namespace detail

// Cheap, and safe on any thread. Every long loop calls it at least once a millisecond or so.
inline void checkpoint() {
  if (*host.interrupt_pending != 0 || detail::team_failed.load(std::memory_order_relaxed)) [[unlikely]]
    detail::attend();
}

// The same for tight loops over lines or baskets.
inline void checkpoint(size_t step) {
  // So many steps take well under a millisecond.
  constexpr size_t steps_per_checkpoint = 4096;
  if (step % steps_per_checkpoint == 0) checkpoint();
}

// Calls step(index) for each index below count, in a loop that is too tight even for that test.
template <class Step>
[[gnu::always_inline]] inline void for_each_step(size_t count, const Step& step) {
  // Long enough that starting the inner loop costs nothing, and still far less than a millisecond.
  constexpr size_t stretch = 1 << 14;
  for (size_t first = 0; first < count; first += stretch) {
    checkpoint();
    const size_t end = std::min(first + stretch, count);
#pragma GCC unroll 2
    for (size_t index = first; index < end; ++index) step(index);
  }
}

inline bool has_helpers() { return detail::helpers_exist; }

inline unsigned worker_count() { return host.max_threads; }

// How many threads a loop started here would have.
unsigned free_workers();

// Runs task(worker, index) for each index below count, handed out in ascending order; worker is below
// worker_count(). Threads start at once if `steps`, a guess at the lines that the loop touches, is large,
// and otherwise once it has run for a moment. They have finished when it returns. A nested loop runs
// on its own thread alone, as worker 0.
void parallel_for(size_t count, const std::function<void(unsigned, size_t)>& task, size_t steps = 0);

// A few times the cost of starting and joining a thread.
inline constexpr size_t steps_worth_a_thread = 50'000;

template <class One, class Other>
void run_both(const One& one, const Other& other, size_t steps) {
  const auto run = [&](unsigned /*worker*/, size_t index) { index == 0 ? one() : other(); };
  if (steps >= steps_worth_a_thread) return parallel_for(2, run, steps);
  one();
  other();
}

// While it lives, the threads of one loop wait for the next, and are joined only at the end.
class KeptThreads {
 public:
  KeptThreads();
  ~KeptThreads();
  KeptThreads(const KeptThreads&) = delete;
  KeptThreads& operator=(const KeptThreads&) = delete;
};

}  // namespace itemsets
