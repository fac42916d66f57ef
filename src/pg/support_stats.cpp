#include "pg/support_stats.hpp"

#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/rows.hpp"
#include "pg/settings.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {
namespace {

Row statistics_row(const closed::Statistics& statistics) {
  const bool none = statistics.closed_itemsets == 0;
  Row row;
  row.add(Int64GetDatum(statistics.basket_count))
      .add(Float8GetDatum(statistics.closed_itemsets))
      .add(Float8GetDatum(statistics.mean.support), none)
      .add(Float8GetDatum(statistics.stddev), none)
      .add(Float8GetDatum(statistics.low.support), none)
      .add(Float8GetDatum(statistics.high.support), none)
      .add(Float8GetDatum(statistics.low.events))
      .add(Float8GetDatum(statistics.mean.events))
      .add(Float8GetDatum(statistics.high.events))
      .add(Int64GetDatum(statistics.max_support), none)
      .add(BoolGetDatum(statistics.exact))
      .add(Float8GetDatum(statistics.mean_error), none);
  return row;
}

}  // namespace

closed::Statistics KeptTracker::statistics(ByteSpan value, uint64_t min_support) {
  const MemoryLimit limit(max_memory_bytes(), held);
  return tracker.statistics(value, {min_support, static_cast<uint64_t>(settings.exact_closed_limit)});
}

SQL_FUNCTION(itemsets_support_stats) {
  const uint64_t min_support = min_support_argument(fcinfo, 1);
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(0));
  auto& kept = call_site_state<KeptTracker>(fcinfo);
  Row row = statistics_row(guard([&] { return kept.statistics(bytes, min_support); }));
  return composite_datum(fcinfo, row);
}

}  // namespace itemsets::pg
