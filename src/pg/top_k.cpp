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

bool is_below(Datum left, Datum right) { return DatumGetBool(DirectFunctionCall2(numeric_lt, left, right)); }

void check_minimums(FunctionCallInfo fcinfo) {
  if (!PG_ARGISNULL(min_utility_arg) && numeric_is_nan(PG_GETARG_NUMERIC(min_utility_arg)))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("min_utility cannot be NaN"));
  if (PG_ARGISNULL(min_support_share_arg)) return;
  const Datum share = PG_GETARG_DATUM(min_support_share_arg);
  if (is_below(share, numeric_datum(0, 0)) || is_below(numeric_datum(1, 0), share))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("min_support_share must be between 0 and 1, not %s",
                   DatumGetCString(DirectFunctionCall1(numeric_out, share))));
}

int64_t minimum_in_units(FunctionCallInfo fcinfo, Argument argument, int64_t units) {
  return PG_ARGISNULL(argument) ? 1 : call([&] { return rounded_up(PG_GETARG_DATUM(argument), units); });
}

bool flag(FunctionCallInfo fcinfo, Argument argument) {
  return !PG_ARGISNULL(argument) && PG_GETARG_BOOL(argument);
}

}  // namespace

int64_t rounded_up(Datum numeric, int64_t units) {
  const Datum product = DirectFunctionCall2(numeric_mul, numeric, numeric_datum(units, 0));
  if (is_below(product, numeric_datum(1, 0))) return 1;
  if (is_below(numeric_datum(turnover_limit, 0), product)) return turnover_limit;
  return DatumGetInt64(DirectFunctionCall1(numeric_int8, DirectFunctionCall1(numeric_ceil, product)));
}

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
    goal.closed = flag(fcinfo, closed_arg);
    goal.with_ties = flag(fcinfo, with_ties_arg);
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
