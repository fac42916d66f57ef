// The parts of an answer that need every line of the window. They share one decoding of it.
#include "core/baskets/inspector.hpp"
#include "core/closed/list.hpp"
#include "pg/datums.hpp"
#include "pg/miner_cache.hpp"
#include "pg/rows.hpp"
#include "pg/top_k_arguments.hpp"
#include "stream/identity.hpp"
#include "stream/ranked.hpp"

namespace itemsets::stream {
namespace {

enum Argument : uint8 { kBaskets, kSeries, kTopK, kStatsMinSupport, kEventsThreshold, kEventsK };

// One row of itemsets._split. Backend code.
void add_split(RowArray& splits, const Listed& listed, const Inspection& inspection, int decimals) {
  const auto size = static_cast<int>(inspection.items.size());
  auto* utilities = static_cast<Datum*>(palloc(size * sizeof(Datum)));
  auto* confidences = static_cast<Datum*>(palloc(size * sizeof(Datum)));
  for (int at = 0; at < size; ++at) {
    utilities[at] = pg::numeric_datum(inspection.items[at].utility, decimals);
    confidences[at] = Float8GetDatum(inspection.confidence(at));
  }
  pg::Row row;
  row.add(listed.rank)
      .add(listed.itemset)
      .add(PointerGetDatum(construct_array(utilities, size, NUMERICOID, -1, false, TYPALIGN_INT)))
      .add(PointerGetDatum(
          construct_array(confidences, size, FLOAT8OID, sizeof(float8), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE)));
  splits.add(row.values, row.nulls);
}

Datum splits_of(Batch batch, std::span<const Listed> top_k) {
  Inspector inspector(std::move(batch));
  std::optional<RowArray> splits;
  pg::call([&] { splits.emplace("_split", top_k.size()); });
  for (const Listed& listed : top_k) {
    const Inspection inspection = inspector.inspect(items_of(listed.itemset));
    pg::call([&] { add_split(*splits, listed, inspection, inspector.batch().decimals); });
  }
  return pg::call([&] { return splits->datum(); });
}

Datum statistics_array(const closed::Statistics& statistics, const Batch& batch) {
  const Utility utility = total_utility(batch);
  return pg::call([&] {
    pg::Row row = pg::statistics_row(statistics);
    row.add(Int64GetDatum(static_cast<int64>(batch.line_count())))
        .add(pg::numeric_datum(utility, batch.decimals));
    RowArray list("_statistics", 1);
    list.add(row.values, row.nulls);
    return list.datum();
  });
}

Datum events_of(const Batch& batch, EventThreshold threshold, closed::Listing listing) {
  listing.min_support = std::max(listing.min_support, pg::least_support_at(threshold.support));
  return ranked_array(pg::closed_answer(batch, listing), threshold);
}

}  // namespace

// -> top_k_items, stats and events. Each is NULL if its argument is: top_k, stats_min_support or threshold.
// Calls with the same `series` are about successive windows.
SQL_FUNCTION(itemsets_details) {
  require_engine(fcinfo);
  const ByteSpan bytes =
      PG_ARGISNULL(kBaskets) ? ByteSpan(&format_version, 1) : pg::bytes_of(PG_GETARG_DATUM(kBaskets));
  const std::string_view series =
      PG_ARGISNULL(kSeries) ? "" : as_text(pg::bytes_of(PG_GETARG_DATUM(kSeries)));
  const bool wants_splits = !PG_ARGISNULL(kTopK);
  const bool wants_stats = !PG_ARGISNULL(kStatsMinSupport);
  const bool wants_events = wants_stats && !PG_ARGISNULL(kEventsThreshold);
  const auto top_k = wants_splits ? listed_in(PG_GETARG_ARRAYTYPE_P(kTopK)) : std::span<Listed>();
  const pg::ThresholdField threshold = pg::threshold_argument(fcinfo, kEventsThreshold);
  const closed::Listing listing{pg::k_argument(fcinfo, kEventsK),
                                pg::min_support_argument(fcinfo, kStatsMinSupport)};

  pg::Row details = pg::guard([&] {
    size_t held = 0;
    const auto limited = [&](const auto& body) {
      const MemoryLimit limit(pg::max_memory_bytes(), held);
      return body();
    };
    Batch batch = limited([&] { return decode(Value(bytes)); });
    Datum stats = 0;
    Datum events = 0;
    if (wants_stats) {
      const closed::Statistics statistics =
          pg::process_tracker_for(series).statistics(bytes, listing.min_support, &batch, held);
      stats = statistics_array(statistics, batch);
      const EventThreshold reached{(statistics.*threshold).support, statistics.exact};
      if (wants_events) events = limited([&] { return events_of(batch, reached, listing); });
    }
    const Datum splits = wants_splits ? limited([&] { return splits_of(std::move(batch), top_k); }) : 0;
    return pg::Row().add(splits, !wants_splits).add(stats, !wants_stats).add(events, !wants_events);
  });
  return pg::composite_datum(fcinfo, details);
}

}  // namespace itemsets::stream
