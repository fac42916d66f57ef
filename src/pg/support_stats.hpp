// What support_stats(), closed() and events() share, among themselves and with streams.
#pragma once

#include "core/closed/list.hpp"
#include "core/closed/tracker.hpp"
#include "pg/rows.hpp"

namespace itemsets::pg {

// A memory of the window before.
struct KeptTracker {
  // Under the current settings. Runs inside guard(), but outside any memory limit. A value that the
  // caller has decoded, in `decoded_bytes`, counts against the tracker's.
  closed::Statistics statistics(ByteSpan value, uint64_t min_support, const Batch* decoded = nullptr,
                                size_t decoded_bytes = 0);

  closed::SupportTracker tracker;
  size_t held = 0;  // bytes
};

// The columns of support_stats().
Row statistics_row(const closed::Statistics& statistics);

using ThresholdField = closed::Threshold closed::Statistics::*;

// Backend code.
ThresholdField threshold_argument(FunctionCallInfo fcinfo, int number);

uint64_t least_support_at(double threshold);

// Runs inside a memory limit.
Answer closed_answer(const Batch& batch, const closed::Listing& listing);

}  // namespace itemsets::pg
