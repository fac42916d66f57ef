#include "pg/top_k.hpp"

#include "core/runtime/threads.hpp"
#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/miner_cache.hpp"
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

void check_minimums(FunctionCallInfo fcinfo) {
  if (!PG_ARGISNULL(min_utility_arg) && numeric_is_nan(PG_GETARG_NUMERIC(min_utility_arg)))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("min_utility cannot be NaN"));
  check_share(fcinfo, min_support_share_arg, "min_support_share");
}

}  // namespace

Datum mine_top_k(FunctionCallInfo fcinfo, AnswerUse use, Shortcut shortcut) {
  const ShortRequest request = short_request(fcinfo, k_arg);
  check_minimums(fcinfo);
  if (PG_ARGISNULL(baskets_arg)) return guard([&] { return use(fcinfo, {}); });
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(baskets_arg));
  auto& own_miner = call_site_state<KeptMiner>(fcinfo);
  return guard([&] {
    const Value value(bytes);
    Scope scope = scope_of(request);
    scope.containing = items_argument(fcinfo, containing_arg, "containing");
    scope.excluding = items_argument(fcinfo, excluding_arg, "excluding");
    Goal goal = goal_of(request);
    goal.min_utility = minimum_in_units(fcinfo, min_utility_arg, powers_of_ten[value.decimals()]);
    goal.closed = flag_argument(fcinfo, closed_arg);
    goal.with_ties = flag_argument(fcinfo, with_ties_arg);
    // A share of the baskets is another goal in each window.
    if (shortcut != nullptr && PG_ARGISNULL(min_support_share_arg)) {
      size_t held = 0;
      const MemoryLimit limit(max_memory_bytes(), held);
      if (const std::optional<Answer> answer = shortcut(fcinfo, value, scope, goal))
        return use(fcinfo, *answer);
    }

    KeptMiner* shared_miner = process_miner_for(value, scope);
    auto& [miner, held] = shared_miner != nullptr ? *shared_miner : own_miner;
    const MemoryLimit limit(max_memory_bytes(), held);
    const KeptThreads threads;
    miner.load(value, std::move(scope));
    goal.min_support = std::max<uint64_t>(
        goal.min_support, minimum_in_units(fcinfo, min_support_share_arg, miner.basket_count()));
    return use(fcinfo, miner.search(goal));
  });
}

SQL_FUNCTION(itemsets_top_k) {
  start_rows(fcinfo);
  return mine_top_k(fcinfo, [](FunctionCallInfo call, const Answer& answer) -> Datum {
    add_itemset_rows(call, answer);
    PG_RETURN_VOID();
  });
}

}  // namespace itemsets::pg
