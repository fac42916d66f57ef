#include "core/frequent/frequent.hpp"

#include "pg/constraint_arguments.hpp"
#include "pg/exact_minimums.hpp"
#include "pg/rows.hpp"
#include "pg/slow_search.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {
namespace {

void add_frequent_rows(FunctionCallInfo fcinfo, const Batch& batch, std::span<const FrequentSet> itemsets) {
  const Answer totals = answer_of(batch, {});
  const ItemsetColumns columns(totals);
  add_rows(fcinfo, itemsets.size(), [&](size_t index, Row& row) {
    const auto& [items, utility, support] = itemsets[index];
    columns.fill(index, items, utility, support, row);
  });
}

}  // namespace

SQL_FUNCTION(itemsets_frequent) {
  enum Argument {
    baskets_arg,
    k_arg,  // min_size, max_size and min_support follow
    min_support_share_arg = 5,
    containing_arg,
  };
  start_rows(fcinfo);
  const ShortRequest limits = short_request(fcinfo, k_arg);
  check_share(fcinfo, min_support_share_arg, "min_support_share");
  guard_limited([&] {
    FrequentRequest request{limits.k, limits.sizes.min, limits.sizes.max, limits.min_support,
                            constraint_arguments(fcinfo, containing_arg)};
    if (PG_ARGISNULL(baskets_arg)) return;
    const Value value(call([&] { return bytes_of(PG_GETARG_DATUM(baskets_arg)); }));
    const Batch batch = decode_for_call(fcinfo, value, request.constraints.excluding);
    request.min_support = std::max<uint64_t>(
        request.min_support, minimum_in_units(fcinfo, min_support_share_arg, batch.basket_count()));
    const SlowSearchNotice notice;
    add_frequent_rows(fcinfo, batch, find_frequent(batch, request).itemsets);
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
