// Closed itemsets counted by their support.
#pragma once

#include <atomic>

#include "core/baskets/batch.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets::closed {

// How many closed itemsets have each support, which is the index.
using Histogram = Vector<uint64_t>;

// Unwinds a count that has passed its limit.
struct LimitPassed {};

// How many itemsets the threads of one count may find between them.
struct Allowance {
  uint64_t limit = UINT64_MAX;
  std::atomic<uint64_t> used{0};
};

// One thread's share of a count.
class Tally {
 public:
  Tally(Count max_support, Allowance& allowance)
      : histogram_(size_t{max_support} + 1, 0), allowance_(&allowance) {}

  void add(Count support) {
    ++histogram_[support];
    ++unreported_;
  }

  void add(std::span<const Count> supports) {
    for (const Count support : supports) ++histogram_[support];
    unreported_ += supports.size();
  }

  // Called between steps of the search. Throws LimitPassed.
  void keep_within_limit() {
    checkpoint();
    if (unreported_ >= report_interval) [[unlikely]]
      report();
  }

  void report() {
    const uint64_t found = std::exchange(unreported_, 0);
    if (allowance_->used.fetch_add(found, std::memory_order_relaxed) + found > allowance_->limit)
      throw LimitPassed{};
  }

  Histogram& histogram() { return histogram_; }

 private:
  static constexpr uint64_t report_interval = 4096;

  Histogram histogram_;
  uint64_t unreported_ = 0;
  Allowance* allowance_;
};

}  // namespace itemsets::closed
