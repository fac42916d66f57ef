#include "stream/objects/advice.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "pg/near_misses.hpp"
#include "stream/source/items.hpp"

namespace itemsets::stream {
namespace {

// They take a few hundredths of a second to read, and hold most of a shop's range.
constexpr int sampled_lines = 100'000;

}  // namespace

void advise_on_batches(const Definition& definition, Oid order_type) {
  if (!is_time(order_type) || order_type == DATEOID || definition.has(arg::batch_interval) ||
      definition.has(arg::batch_baskets))
    return;
  ereport(
      NOTICE,
      errmsg("order_by is a timestamp and there is no batch_interval, so each instant is a batch of its own"),
      errhint("For a window of days, add batch_interval => '1 day'; for one of baskets, batch_baskets."));
}

void advise_on_items(const Definition& definition, const Lines& lines, Oid schema) {
  if (!definition.has(arg::containing) && !definition.has(arg::excluding)) return;
  FunctionCallInfo fcinfo = definition.as_call();
  const char* path = search_path_of(definition, schema);
  const char* sample =
      psprintf("(SELECT %s AS item FROM %s LIMIT %d) sample", sql_of(lines.item, lines.source),
               qualified_name(lines.source), sampled_lines);
  pg::guard([&] {
    // A row on which the item fails is the reader's error.
    attempt([&] {
      const Names items = items_in(sample, Statement(path));
      for (const Argument list : {arg::containing, arg::excluding})
        pg::warn_of_near_misses(info_of(list).name, pg::non_null_items(fcinfo, list), items);
    });
  });
}

}  // namespace itemsets::stream
