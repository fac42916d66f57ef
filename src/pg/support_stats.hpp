// What support_stats() and events() share.
#pragma once

#include "core/closed/tracker.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// A memory of the window before.
struct KeptTracker {
  // Under the current settings. Runs inside guard(), but outside any memory limit.
  closed::Statistics statistics(ByteSpan value, uint64_t min_support);

  closed::SupportTracker tracker;
  size_t held = 0;  // bytes
};

}  // namespace itemsets::pg
