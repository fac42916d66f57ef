// Support statistics for one window after another.
#pragma once

#include <memory>
#include <optional>

#include "core/closed/live_window.hpp"
#include "core/closed/statistics.hpp"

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
  Statistics statistics(ByteSpan value, const StatisticsRequest& request);

  // How many calls had to count a whole value.
  uint64_t recounts() const { return recounts_; }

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
  static void recount(Last& last, const Value& value);

  std::optional<Last> last_;
  uint64_t recounts_ = 0;
};

}  // namespace itemsets::closed
