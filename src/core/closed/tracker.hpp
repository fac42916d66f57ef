// Support statistics for one window after another.
#pragma once

#include <memory>
#include <optional>

#include "core/closed/live_window.hpp"
#include "core/closed/statistics.hpp"
#include "core/closed/witness.hpp"

namespace itemsets::closed {

struct StatisticsRequest {
  uint64_t min_support = 1;
  // The figures are estimated if, and only if, there are more closed itemsets than this.
  uint64_t exact_limit = 0;

  bool operator==(const StatisticsRequest&) const = default;
};

// Where a value differs from the one before by a few baskets, updates the histogram from those. The figures
// never depend on what came before.
class SupportTracker {
 public:
  // `decoded` is the value's batch, if the caller has it.
  Statistics statistics(ByteSpan value, const StatisticsRequest& request, const Batch* decoded = nullptr);

  // How many calls had to count a whole value.
  uint64_t recounts() const { return recounts_; }
  // How many counts it gave up on passing the limit.
  uint64_t abandoned_counts() const { return abandoned_counts_ + witness_.counts(); }

 private:
  struct Last {
    StatisticsRequest request;
    Statistics statistics;
    Bytes bytes;
    // At most one of these, and neither after an estimate. The window is made when it is first of use.
    std::optional<Histogram> histogram;
    std::unique_ptr<LiveWindow> window;
  };

  static bool update(Last& last, ByteSpan value);
  void recount(Last& last, const Value& value, const Table& baskets);

  std::optional<Last> last_;
  Witness witness_;
  uint64_t recounts_ = 0;
  uint64_t abandoned_counts_ = 0;
};

}  // namespace itemsets::closed
