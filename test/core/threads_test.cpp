#include <gtest/gtest.h>
#include <pthread.h>
#include <sched.h>

#include <array>
#include <thread>

#include "core/runtime/helper_thread.hpp"
#include "core/support.hpp"

namespace itemsets::testing {
namespace {

constexpr size_t many_steps = 1'000'000;

TEST(Threads, EveryTaskRunsOnceAndNestedLoopsStayOnTheirThread) {
  const WithThreads threads(3);
  std::vector<int> runs(1000);
  const auto outer = [&](unsigned /*worker*/, size_t index) {
    parallel_for(
        2, [&](unsigned worker, size_t /*index*/) { runs[index] += worker == 0 ? 1 : 100; }, many_steps);
  };
  parallel_for(runs.size(), outer, many_steps);
  EXPECT_EQ(runs, std::vector<int>(runs.size(), 2));
}

TEST(Threads, OneFailureStopsTheOthers) {
  const WithThreads threads(3);
  for (const size_t failing : {0, 1, 2}) {
    const auto task = [&](unsigned /*worker*/, size_t index) {
      if (index == failing) throw_overflow();
      while (true) checkpoint();
    };
    EXPECT_EQ(error_of([&] { parallel_for(3, task, many_steps); }), ErrorKind::overflow);
  }
}

volatile std::sig_atomic_t pending = 0;
std::atomic<uint64_t> progress{0};
int services = 0;

TEST(Threads, AnInterruptIsServedWithTheHelpersParked) {
  const auto service = [] {
    const uint64_t before = progress;
    for (int turn = 0; turn < 100; ++turn) std::this_thread::yield();
    EXPECT_EQ(progress, before);
    // The first ones are harmless, and the last is a cancel.
    if (++services == 5) throw Error(ErrorKind::invalid_argument, "cancelled");
  };
  const Host before = std::exchange(host, {&pending, service, 3});
  const auto task = [](unsigned /*worker*/, size_t /*index*/) {
    for (;; checkpoint())
      if (++progress > 100'000) pending = 1;
  };
  EXPECT_EQ(error_of([&] { parallel_for(3, task, many_steps); }), ErrorKind::invalid_argument);
  EXPECT_EQ(services, 5);
  host = before;
}

// A loop in which each of three workers takes one task, and calls `then`. Returns their threads.
template <class Then>
std::array<std::thread::id, 3> meet(const Then& then) {
  std::array<std::thread::id, 3> threads;
  std::atomic<size_t> present{0};
  const auto task = [&](unsigned worker, size_t /*index*/) {
    threads[worker] = std::this_thread::get_id();
    for (++present; present < threads.size(); checkpoint()) std::this_thread::yield();
    then(worker);
  };
  parallel_for(threads.size(), task, many_steps);
  return threads;
}

// What `ulimit -s` does when a process starts.
void set_default_stack(size_t bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

size_t own_stack_bytes() {
  pthread_attr_t attributes;
  pthread_getattr_np(pthread_self(), &attributes);
  size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

TEST(Threads, HelpersHaveTheSameStackUnderAnyDefault) {
  const WithThreads threads(3);
  for (const size_t fallback : {HelperThread::stack_bytes / 8, HelperThread::stack_bytes * 8}) {
    set_default_stack(fallback);
    meet([](unsigned worker) {
      if (worker == 0) return;
      EXPECT_GE(own_stack_bytes(), HelperThread::stack_bytes);
      EXPECT_LT(own_stack_bytes(), 2 * HelperThread::stack_bytes);
    });
  }
  set_default_stack(HelperThread::stack_bytes);
}

TEST(Threads, HelpersTakeNoSignalsAndMayRunWhereverTheirMakerMay) {
  const WithThreads threads(3);
  cpu_set_t makers;
  sched_getaffinity(0, sizeof makers, &makers);
  meet([&](unsigned worker) {
    cpu_set_t own;
    sched_getaffinity(0, sizeof own, &own);
    EXPECT_TRUE(CPU_EQUAL(&own, &makers));
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT) == 1, worker != 0);
  });
}

TEST(Threads, KeptThreadsServeLoopAfterLoopThroughFailuresAndInterrupts) {
  const auto cancel = [] {
    pending = 0;
    throw Error(ErrorKind::invalid_argument, "cancelled");
  };
  pending = 0;
  const Host before = std::exchange(host, {&pending, cancel, 3});
  const auto wait_for_the_end = [] {
    for (;; checkpoint()) std::this_thread::yield();
  };
  {
    const KeptThreads kept;
    const auto first = meet([](unsigned /*worker*/) {});
    for (unsigned turn = 0; turn < 9; ++turn) {
      const auto fail = [&](unsigned worker) { worker == turn % 3 ? throw_overflow() : wait_for_the_end(); };
      EXPECT_EQ(error_of([&] { meet(fail); }), ErrorKind::overflow);
      const auto interrupt = [&](unsigned worker) {
        if (worker == turn % 3) pending = 1;
        wait_for_the_end();
      };
      EXPECT_EQ(error_of([&] { meet(interrupt); }), ErrorKind::invalid_argument);
      // Between loops, and for so long that the helpers go to sleep.
      pending = 1;
      EXPECT_EQ(error_of([] { checkpoint(); }), ErrorKind::invalid_argument);
      std::this_thread::sleep_for(std::chrono::milliseconds(turn % 3));
      EXPECT_TRUE(has_helpers());
      EXPECT_EQ(meet([](unsigned /*worker*/) {}), first);
    }
  }
  EXPECT_FALSE(has_helpers());
  host = before;
}

}  // namespace
}  // namespace itemsets::testing
