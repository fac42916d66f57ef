// What top_k() shares with top_k_agg() and with streams.
#pragma once

#include "core/topk/miner.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// A memory of the window before.
struct KeptMiner {
  Miner miner;
  size_t held = 0;  // bytes
};

// min_support_share, then min_utility. Backend code.
void check_minimums(FunctionCallInfo fcinfo, int first);

}  // namespace itemsets::pg
