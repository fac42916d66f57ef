#include "pg/over/over.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/exact_minimums.hpp"
#include "pg/near_misses.hpp"
#include "pg/rows.hpp"
#include "pg/slow_search.hpp"
#include "pg/top_k.hpp"
#include "pg/top_k_arguments.hpp"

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

ShortRequest start_top_k(FunctionCallInfo fcinfo) {
  start_rows(fcinfo);
  const ShortRequest request = short_request(fcinfo, k_arg);
  check_minimums(fcinfo, min_support_share_arg);
  return request;
}

// The rest run inside guard().

Scope scope_arguments(FunctionCallInfo fcinfo, const ShortRequest& request) {
  Scope scope = scope_of(request);
  scope.containing = items_argument(fcinfo, containing_arg, "containing");
  scope.excluding = items_argument(fcinfo, excluding_arg, "excluding");
  return scope;
}

Goal goal_arguments(FunctionCallInfo fcinfo, const ShortRequest& request, int decimals, Count basket_count) {
  Goal goal = goal_of(request);
  goal.min_support =
      std::max<uint64_t>(goal.min_support, minimum_in_units(fcinfo, min_support_share_arg, basket_count));
  goal.min_utility = minimum_in_units(fcinfo, min_utility_arg, powers_of_ten[decimals]);
  goal.closed = flag_argument(fcinfo, closed_arg);
  goal.with_ties = flag_argument(fcinfo, with_ties_arg);
  return goal;
}

void add_mined_rows(FunctionCallInfo fcinfo, const ShortRequest& request, const Value& value, Miner& miner) {
  const KeptThreads threads;
  miner.load(value, scope_arguments(fcinfo, request));
  warn_of_near_misses(fcinfo, value);
  const SlowSearchNotice notice;
  add_itemset_rows(fcinfo,
                   miner.search(goal_arguments(fcinfo, request, value.decimals(), miner.basket_count())));
}

}  // namespace

void check_minimums(FunctionCallInfo fcinfo, int first) {
  check_min_utility(fcinfo, first + 1);
  check_share(fcinfo, first, "min_support_share");
}

SQL_FUNCTION(itemsets_top_k) {
  const ShortRequest request = start_top_k(fcinfo);
  if (PG_ARGISNULL(baskets_arg)) PG_RETURN_VOID();
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(baskets_arg));
  auto& kept = call_site_state<KeptMiner>(fcinfo);
  guard([&] {
    const Value value(bytes);
    const MemoryLimit limit(max_memory_bytes(), kept.held);
    add_mined_rows(fcinfo, request, value, kept.miner);
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(itemsets_top_k_over) {
  // Dense baskets need many passes, and few of them are better fetched.
  constexpr uint32_t remote_passes_before_fetching = 16;
  const ShortRequest request = start_top_k(fcinfo);
  guard_limited([&] {
    const Scope scope = scope_arguments(fcinfo, request);
    const auto in_memory = [&](const Value& value) {
      Miner miner;
      add_mined_rows(fcinfo, request, value, miner);
    };
    const auto in_passes = [&](passes::Passes& passes) {
      const Answer answer = top_k_over(passes, scope, std::bind_front(goal_arguments, fcinfo, request));
      warn_of_near_misses(fcinfo, {&answer.item_names});
      add_itemset_rows(fcinfo, answer);
    };
    answer_over(fcinfo, {in_memory, in_passes, remote_passes_before_fetching});
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
