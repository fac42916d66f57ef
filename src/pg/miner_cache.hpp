// Miners that outlive a query, so that a stream's next refresh starts from its last.
#pragma once

#include "core/topk/miner.hpp"

namespace itemsets::pg {

struct KeptMiner {
  Miner miner;
  size_t held = 0;  // bytes
};

// While on, top_k() draws on the process's miners rather than its call site's. It ends with the
// transaction at the latest. Does not throw.
void keep_miners(bool on);

// The process's miner that has decoded most of the value, or a new one. Null unless keep_miners is on. Runs
// inside guard(), but outside any memory limit.
KeptMiner* process_miner_for(const Value& value, const Scope& scope);

}  // namespace itemsets::pg
