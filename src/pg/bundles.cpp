#include "pg/over/over.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/constraint_arguments.hpp"
#include "pg/near_misses.hpp"
#include "pg/rows.hpp"
#include "pg/slow_search.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {
namespace {

uint32_t max_shared_items_argument(FunctionCallInfo fcinfo, int number) {
  if (PG_ARGISNULL(number)) return no_size_limit;
  require_not_negative("max_shared_items", PG_GETARG_INT32(number));
  return PG_GETARG_INT32(number);
}

void add_bundle_rows(FunctionCallInfo fcinfo, const Bundles& bundles) {
  const ItemTexts texts(bundles.item_names);
  add_rows(fcinfo, bundles.rows.size(), [&](size_t index, Row& row) {
    const Bundle& bundle = bundles.rows[index];
    row.add(Int32GetDatum(static_cast<int32>(index + 1)))
        .add(texts.array(bundle.items))
        .add(numeric_datum(bundle.utility, bundles.decimals))
        .add(Int64GetDatum(bundle.support))
        .add(numeric_datum(bundle.own_utility, bundles.decimals))
        .add(Float8GetDatum(bundle.expected_support))
        .add(Float8GetDatum(bundle.affinity))
        .add(Float8GetDatum(bundle.p_value))
        .add(Float8GetDatum(bundle.largest_basket_share));
  });
}

// Calls answer(request) under the memory limit.
Datum with_bundles_request(FunctionCallInfo fcinfo, const auto& answer) {
  enum Argument { k_arg = 1, containing_arg = 5, max_shared_items_arg = 8 };
  start_rows(fcinfo);
  const ShortRequest limits = short_request(fcinfo, k_arg);
  const uint32_t max_shared_items = max_shared_items_argument(fcinfo, max_shared_items_arg);
  guard_limited([&] {
    answer(BundlesRequest{.k = limits.k,
                          .min_size = limits.sizes.min,
                          .max_size = limits.sizes.max,
                          .min_support = limits.min_support,
                          .constraints = constraint_arguments(fcinfo, containing_arg),
                          .max_shared_items = max_shared_items});
  });
  PG_RETURN_VOID();
}

void add_bundles_of(FunctionCallInfo fcinfo, Batch batch, const BundlesRequest& request) {
  const SlowSearchNotice notice;
  warn_of_near_misses(fcinfo, {&batch.item_names});
  add_bundle_rows(fcinfo, find_bundles(std::move(batch), request));
}

}  // namespace

SQL_FUNCTION(itemsets_bundles) {
  return with_bundles_request(fcinfo, [&](const BundlesRequest& request) {
    add_bundles_of(fcinfo, batch_argument(fcinfo, 0), request);
  });
}

SQL_FUNCTION(itemsets_bundles_over) {
  return with_bundles_request(fcinfo, [&](const BundlesRequest& request) {
    const auto in_memory = [&](const Value& value) { add_bundles_of(fcinfo, decode(value), request); };
    const auto in_passes = [&](passes::Passes& passes) {
      const Bundles bundles = bundles_over(passes, request);
      warn_of_near_misses(fcinfo, {&bundles.item_names});
      add_bundle_rows(fcinfo, bundles);
    };
    answer_over(fcinfo, {in_memory, in_passes});
  });
}

}  // namespace itemsets::pg
