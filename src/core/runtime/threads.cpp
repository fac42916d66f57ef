#include "core/runtime/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace itemsets {
namespace {

using Clock = std::chrono::steady_clock;
using Task = std::function<void(unsigned, size_t)>;

// Either is a few times the cost of starting and joining a thread.
constexpr auto time_worth_a_thread = std::chrono::microseconds(300);
constexpr size_t steps_worth_a_thread = 50'000;
constexpr auto poll_interval = std::chrono::milliseconds(2);

const volatile std::sig_atomic_t never_pending = 0;

// Unwinds a thread whose teammate has failed.
struct Abandoned {};

class Team;
Team* active_team = nullptr;
thread_local bool is_helper = false;

// The threads of one parallel loop. The thread that made it is worker 0.
class Team {
 public:
  Team(size_t count, const Task& task) : count_(count), task_(task) { active_team = this; }
  ~Team() {
    active_team = nullptr;
    detail::team_failed = false;
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  void run(bool start_at_once) {
    recording_failure([&] {
      const auto deadline = Clock::now() + time_worth_a_thread;
      while (!start_at_once && run_next(0)) start_at_once = Clock::now() > deadline;
      start_helpers();
      while (run_next(0)) continue;
      while (!helpers_are_done()) checkpoint();
    });
    for (std::thread& helper : helpers_) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

  // The host may end the process while it services an interrupt, so no helper may be at work.
  void service_interrupt() {
    std::unique_lock lock(mutex_);
    paused_ = true;
    changed_.wait(lock, [&] { return working_ == 0; });
    // Helpers look at this only once the lock is free again.
    paused_ = false;
    changed_.notify_all();
    host.service_interrupt();
  }

  void park_if_paused() {
    std::unique_lock lock(mutex_);
    if (!paused_) return;
    --working_;
    ++parked_;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !paused_; });
    --parked_;
    ++working_;
  }

 private:
  // Short tasks are taken several at a time; those near either end, which may be long, one by one.
  bool run_next(unsigned worker) {
    const size_t taken = std::min(next_.load(std::memory_order_relaxed), count_);
    const size_t share = std::min<size_t>(1 + std::min(taken, count_ - taken) / 64, 16);
    const size_t first = next_.fetch_add(share, std::memory_order_relaxed);
    for (size_t index = first; index < std::min(first + share, count_); ++index) {
      checkpoint();
      task_(worker, index);
    }
    return first < count_;
  }

  template <class Work>
  void recording_failure(const Work& work) {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      detail::team_failed = true;
    }
  }

  void help(unsigned worker) {
    is_helper = true;
    recording_failure([&] {
      while (run_next(worker)) continue;
    });
    const std::lock_guard lock(mutex_);
    --working_;
    changed_.notify_all();
  }

  void start_helpers() {
    const size_t wanted = std::min<size_t>(worker_count(), count_ - std::min(count_, next_.load()));
    if (wanted < 2) return;
    helpers_.reserve(wanted);
    // Threads inherit the mask, and the host's signal handlers must run on its own thread.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    try {
      const std::lock_guard lock(mutex_);
      for (unsigned worker = 1; worker < wanted; ++worker) {
        helpers_.emplace_back([this, worker] { help(worker); });
        ++working_;
      }
    } catch (const std::exception&) {
      // The system has no thread to spare: those already running do the work.
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  bool helpers_are_done() {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, poll_interval, [&] { return working_ + parked_ == 0; });
  }

  const size_t count_;
  const Task& task_;
  alignas(64) std::atomic<size_t> next_{0};
  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned working_ = 0;
  unsigned parked_ = 0;
  bool paused_ = false;
  std::exception_ptr failure_;
};

}  // namespace

Host host{&never_pending, [] {}, 1};
std::atomic<bool> detail::team_failed{false};

void detail::attend() {
  if (team_failed) throw Abandoned{};
  if (is_helper) {
    active_team->park_if_paused();
  } else if (active_team != nullptr) {
    active_team->service_interrupt();
  } else {
    host.service_interrupt();
  }
}

unsigned free_workers() { return active_team == nullptr ? worker_count() : 1; }

void parallel_for(size_t count, const Task& task, size_t steps) {
  if (count > 1 && free_workers() > 1) {
    Team(count, task).run(steps >= steps_worth_a_thread);
    return;
  }
  for (size_t index = 0; index < count; ++index) {
    checkpoint();
    task(0, index);
  }
}

}  // namespace itemsets
