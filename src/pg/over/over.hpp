// What top_k_over, bundles_over and partners_over share.
#pragma once

#include "core/passes/over.hpp"
#include "core/topk/miner.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

struct Ways {
  std::function<void(const Value&)> in_memory;
  std::function<void(passes::Passes&)> in_passes;
  // Batches on other servers are fetched, if they fit, once so many passes have not been enough.
  uint32_t remote_passes_before_fetching = 1;
};

// Takes one of the ways for the query in the first argument, and none if that is NULL or has no baskets.
// Inside guard_limited().
void answer_over(FunctionCallInfo fcinfo, const Ways& ways);

}  // namespace itemsets::pg
