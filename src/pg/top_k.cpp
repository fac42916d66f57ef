#include "pg/top_k.hpp"

#include "core/runtime/threads.hpp"
#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/exact_minimums.hpp"
#include "pg/rows.hpp"
#include "pg/top_k_arguments.hpp"

extern "C" {
#include <utils/builtins.h>
#include <utils/numeric.h>
}

namespace itemsets::pg {
namespace {

enum Argument {
  baskets_arg,
  k_arg,  // min_size, max_size and min_support follow
  min_support_share_arg = 5,
  min_utility_arg,
  containing_arg,
  excluding_arg,
  closed_arg,
  with_ties_arg,
};

}  // namespace

void check_minimums(FunctionCallInfo fcinfo, int first) {
  if (!PG_ARGISNULL(first + 1) && numeric_is_nan(PG_GETARG_NUMERIC(first + 1)))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("min_utility cannot be NaN"));
  check_share(fcinfo, first, "min_support_share");
}

SQL_FUNCTION(itemsets_top_k) {
  start_rows(fcinfo);
  const ShortRequest request = short_request(fcinfo, k_arg);
  check_minimums(fcinfo, min_support_share_arg);
  if (PG_ARGISNULL(baskets_arg)) PG_RETURN_VOID();
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(baskets_arg));
  auto& kept = call_site_state<KeptMiner>(fcinfo);
  guard([&] {
    const Value value(bytes);
    Scope scope = scope_of(request);
    scope.containing = items_argument(fcinfo, containing_arg, "containing");
    scope.excluding = items_argument(fcinfo, excluding_arg, "excluding");
    Goal goal = goal_of(request);
    goal.min_utility = minimum_in_units(fcinfo, min_utility_arg, powers_of_ten[value.decimals()]);
    goal.closed = flag_argument(fcinfo, closed_arg);
    goal.with_ties = flag_argument(fcinfo, with_ties_arg);

    const MemoryLimit limit(max_memory_bytes(), kept.held);
    const KeptThreads threads;
    kept.miner.load(value, std::move(scope));
    goal.min_support = std::max<uint64_t>(
        goal.min_support, minimum_in_units(fcinfo, min_support_share_arg, kept.miner.basket_count()));
    add_itemset_rows(fcinfo, kept.miner.search(goal));
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
