#include "core/runtime/threads.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/runtime/helper_thread.hpp"

namespace itemsets {
namespace {

using Clock = std::chrono::steady_clock;
using Task = std::function<void(unsigned, size_t)>;

// A few times the cost of starting and joining a thread.
constexpr auto time_worth_a_thread = std::chrono::microseconds(300);
// How long a cancel may go unnoticed while the host's thread waits for the others.
constexpr auto poll_interval = std::chrono::milliseconds(2);
// Short tasks are taken, or run between looks at the clock, up to this many at a time.
constexpr size_t most_at_a_time = 16;
// One more is taken for so many that lie between it and the nearer end of the loop.
constexpr size_t tasks_per_extra = 64;

const volatile std::sig_atomic_t never_pending = 0;

// Unwinds a thread whose teammate has failed.
struct Abandoned {};

// Waking a sleeping thread takes longer than most waits here, so one first looks again and again.
template <class IsOver>
bool ends_soon(const IsOver& is_over) {
  const auto deadline = Clock::now() + 2 * time_worth_a_thread;
  while (!is_over()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

thread_local bool is_helper = false;

// Runs one parallel loop at a time. The thread that made it is worker 0.
class Team {
 public:
  Team() = default;
  ~Team() {
    announce([&] { dismissed_ = true; });
    helpers_.clear();
    detail::helpers_exist = false;
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  bool is_in_loop() const { return task_ != nullptr; }

  void run(size_t first, size_t count, const Task& task) {
    announce([&] {
      count_ = count;
      next_ = first;
      task_ = &task;
      is_open_ = true;
    });
    recording_failure([&] {
      start_helpers();
      while (run_next(0)) continue;
      while (!close_if_done()) checkpoint();
    });
    while (!close_if_done()) continue;
    task_ = nullptr;
    detail::team_failed = false;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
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
    changed_.notify_all();
    changed_.wait(lock, [&] { return !paused_; });
    ++working_;
  }

 private:
  // Short tasks are taken several at a time; those near either end, which may be long, one by one.
  bool run_next(unsigned worker) {
    const size_t taken = std::min(next_.load(std::memory_order_relaxed), count_);
    const size_t share =
        std::min<size_t>(1 + std::min(taken, count_ - taken) / tasks_per_extra, most_at_a_time);
    const size_t first = next_.fetch_add(share, std::memory_order_relaxed);
    for (size_t index = first; index < std::min(first + share, count_); ++index) {
      checkpoint();
      (*task_)(worker, index);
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

  std::unique_lock<std::mutex> locked() {
    if (!ends_soon([&] { return mutex_.try_lock(); })) mutex_.lock();
    return {mutex_, std::adopt_lock};
  }

  template <class Change>
  void announce(const Change& change) {
    std::unique_lock lock = locked();
    change();
    ++announcements_;
    lock.unlock();
    changed_.notify_all();
  }

  void help(unsigned worker) {
    is_helper = true;
    for (uint64_t heard = 0;;) {
      const auto has_news = [&] { return announcements_ != heard; };
      ends_soon(has_news);
      std::unique_lock lock = locked();
      changed_.wait(lock, [&] { return has_news() && !paused_; });
      heard = announcements_;
      if (dismissed_) return;
      if (!is_open_) continue;
      ++working_;
      ++in_loop_;
      lock.unlock();
      recording_failure([&] {
        while (run_next(worker)) continue;
      });
      lock = locked();
      --working_;
      --in_loop_;
      lock.unlock();
      changed_.notify_all();
    }
  }

  void start_helpers() {
    const size_t wanted = std::min<size_t>(worker_count(), count_ - std::min(count_, next_.load()));
    if (wanted < helpers_.size() + 2) return;
    if (helpers_.empty()) detail::helpers_exist = true;
    helpers_.reserve(wanted);
    for (unsigned worker = helpers_.size() + 1; worker < wanted; ++worker) {
      auto helper = HelperThread::start([this, worker] { help(worker); });
      // Those already running do the work.
      if (helper == nullptr) return;
      helpers_.push_back(std::move(helper));
    }
  }

  // Lets no further helper in, and waits a little for those at work.
  bool close_if_done() {
    const auto is_done = [&] { return in_loop_ == 0; };
    ends_soon(is_done);
    std::unique_lock lock = locked();
    is_open_ = false;
    return changed_.wait_for(lock, poll_interval, is_done);
  }

  size_t count_ = 0;
  const Task* task_ = nullptr;
  alignas(64) std::atomic<size_t> next_{0};
  alignas(64) std::atomic<uint64_t> announcements_{0};
  std::atomic<unsigned> in_loop_{0};  // helpers, the parked ones too
  std::vector<std::unique_ptr<HelperThread>> helpers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned working_ = 0;
  bool is_open_ = false;
  bool paused_ = false;
  bool dismissed_ = false;
  std::exception_ptr failure_;
};

// Not owned by a static object, whose destructor would wait for the helpers if the host ends the process.
Team* team = nullptr;
unsigned keepers = 0;

bool is_in_loop() { return team != nullptr && team->is_in_loop(); }

}  // namespace

Host host{&never_pending, [] {}, 1};
std::atomic<bool> detail::team_failed{false};
bool detail::helpers_exist = false;

void detail::attend() {
  if (team_failed) throw Abandoned{};
  if (is_helper) {
    team->park_if_paused();
  } else if (is_in_loop()) {
    team->service_interrupt();
  } else {
    host.service_interrupt();
  }
}

unsigned free_workers() { return is_in_loop() ? 1 : worker_count(); }

KeptThreads::KeptThreads() { ++keepers; }

KeptThreads::~KeptThreads() {
  if (--keepers > 0) return;
  delete team;
  team = nullptr;
}

void parallel_for(size_t count, const Task& task, size_t steps) {
  size_t done = 0;
  const auto run_alone = [&](size_t end) {
    for (; done < end; ++done) {
      checkpoint();
      task(0, done);
    }
  };
  if (count < 2 || free_workers() == 1) return run_alone(count);
  if (steps < steps_worth_a_thread && !has_helpers()) {
    // Reading the clock takes as long as the shortest tasks do.
    const auto deadline = Clock::now() + time_worth_a_thread;
    for (size_t stretch = 1; done == 0 || Clock::now() < deadline;
         stretch = std::min(2 * stretch, most_at_a_time)) {
      run_alone(std::min(done + stretch, count));
      if (done + 1 >= count) return run_alone(count);
    }
  }
  const KeptThreads kept;
  if (team == nullptr) team = new Team;
  team->run(done, count, task);
}

}  // namespace itemsets
