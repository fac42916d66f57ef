// Miners and trackers that outlive a query, so that a stream's next refresh starts from its last.
#pragma once

#include "core/topk/miner.hpp"
#include "pg/support_stats.hpp"

namespace itemsets::pg {

struct KeptMiner {
  Miner miner;
  size_t held = 0;  // bytes
};

// While on, top_k() draws on the process's miners rather than its call site's. It ends with the
// transaction at the latest. Does not throw.
void keep_miners(bool on);

// Whether an earlier answer should be amended, in this call to the engine. Many sessions ask only once, so a
// process with no miner gets one only when amending has cost it about as much.
bool prefers_amending();

// Lets this session keep more between calls than one that only reads.
void expect_more_refreshes();

// The process's miner that has decoded most of the value, or a new one. Null unless keep_miners is on. Runs
// inside guard(), but outside any memory limit.
KeptMiner* process_miner_for(const Value& value, const Scope& scope);

// The process's tracker of that name, or a new one. It lasts until the next call to any of these.
KeptTracker& process_tracker_for(std::string_view name);

}  // namespace itemsets::pg
