// closed() and events().
#include "core/closed/list.hpp"
#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/rows.hpp"
#include "pg/slow_search.hpp"
#include "pg/support_stats.hpp"
#include "pg/top_k_arguments.hpp"

extern "C" {
#include <utils/builtins.h>
}

namespace itemsets::pg {
namespace {

Answer closed_answer_of(ByteSpan value, const closed::Listing& listing) {
  size_t held = 0;
  const MemoryLimit limit(max_memory_bytes(), held);
  return closed::closed_answer(decode(Value(value)), listing);
}

using ThresholdField = closed::Threshold closed::Statistics::*;

ThresholdField threshold_argument(FunctionCallInfo fcinfo, int number) {
  const char* name = PG_ARGISNULL(number) ? "mean" : text_to_cstring(PG_GETARG_TEXT_PP(number));
  if (strcmp(name, "low") == 0) return &closed::Statistics::low;
  if (strcmp(name, "mean") == 0) return &closed::Statistics::mean;
  if (strcmp(name, "high") == 0) return &closed::Statistics::high;
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("threshold must be 'low', 'mean' or 'high', not \"%s\"", name),
          errhint("For a threshold of your own, use itemsets.closed() with min_support."));
}

}  // namespace

SQL_FUNCTION(itemsets_closed) {
  enum Argument { baskets_arg, k_arg, min_support_arg, min_size_arg };
  start_rows(fcinfo);
  const SizeRange sizes = size_arguments(fcinfo, min_size_arg);
  const closed::Listing listing{k_argument(fcinfo, k_arg), min_support_argument(fcinfo, min_support_arg),
                                sizes.min, sizes.max};
  if (PG_ARGISNULL(baskets_arg)) PG_RETURN_VOID();
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(baskets_arg));
  guard([&] {
    const SlowSearchNotice notice;
    add_itemset_rows(fcinfo, closed_answer_of(bytes, listing));
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(itemsets_events) {
  enum Argument { baskets_arg, threshold_arg, k_arg, min_size_arg };
  start_rows(fcinfo);
  const ThresholdField field = threshold_argument(fcinfo, threshold_arg);
  closed::Listing listing{.k = k_argument(fcinfo, k_arg),
                          .min_size = min_size_argument(fcinfo, min_size_arg)};
  if (PG_ARGISNULL(baskets_arg)) PG_RETURN_VOID();
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(baskets_arg));
  auto& kept = call_site_state<KeptTracker>(fcinfo);
  guard([&] {
    const closed::Statistics statistics = kept.statistics(bytes, 1);
    const double threshold = (statistics.*field).support;
    listing.min_support = closed::least_support_at(threshold);
    const Answer answer = closed_answer_of(bytes, listing);
    const ItemsetColumns columns(answer);
    add_rows(fcinfo, answer.itemsets.size(), [&](size_t index, Row& row) {
      columns.fill(index, row);
      row.add(Float8GetDatum(threshold)).add(BoolGetDatum(statistics.exact));
    });
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
