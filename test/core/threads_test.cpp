#include <gtest/gtest.h>

#include <thread>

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

}  // namespace
}  // namespace itemsets::testing
