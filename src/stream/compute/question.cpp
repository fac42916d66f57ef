#include "stream/compute/question.hpp"

#include "pg/datums.hpp"
#include "pg/exact_minimums.hpp"
#include "pg/settings.hpp"
#include "pg/top_k_arguments.hpp"

extern "C" {
#include <catalog/pg_db_role_setting.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

// Only what ALTER DATABASE has set is the same for every reader, and on a standby.
int database_closed_limit() {
  int limit = pg::default_exact_closed_limit;
  const std::array keys = {oid_key(Anum_pg_db_role_setting_setdatabase, MyDatabaseId),
                           oid_key(Anum_pg_db_role_setting_setrole, InvalidOid)};
  scan_catalog(
      DbRoleSettingRelationId, DbRoleSettingDatidRolidIndexId, keys, [&](HeapTuple row, TupleDesc columns) {
        bool is_null = false;
        const Datum settings = heap_getattr(row, Anum_pg_db_role_setting_setconfig, columns, &is_null);
        if (is_null) return;
        ArrayIterator listed = array_create_iterator(DatumGetArrayTypeP(settings), 0, nullptr);
        for (Datum setting = 0; array_iterate(listed, &setting, &is_null);) {
          char* name = nullptr;
          char* value = nullptr;
          ParseLongOption(c_string(setting), &name, &value);
          int number = 0;
          if (pg_strcasecmp(name, "itemsets.exact_closed_limit") == 0 &&
              parse_int(value, &number, 0, nullptr) && number > 0)
            limit = number;
#if PG_VERSION_NUM < 160000
          free(name);
          free(value);
#endif
        }
      });
  return limit;
}

Question::Scaled scaled(NullableDatum number) {
  if (number.isnull) return nullptr;
  return [number](int64_t units) { return pg::call([&] { return pg::rounded_up(number.value, units); }); };
}

}  // namespace

Batching batching_of(const Definition& definition) {
  return pg::call([&] {
    using namespace arg;
    Batching batching;
    if (definition.has(batch_interval)) batching.kind = Batching::Kind::by_time;
    if (definition.has(batch_baskets)) {
      batching.kind = Batching::Kind::by_count;
      batching.baskets = definition.integer(batch_baskets);
    }
    if (definition.has(window_size)) batching.window_size = definition.integer(window_size);
    batching.follows_clock = definition.is(anchor, "clock");
    batching.complete_batches = definition.flag(complete_batches);
    batching.keep_history = definition.integer(keep_history);
    return batching;
  });
}

uint64_t meaning_of(const Definition& definition) {
  return mix(definition.hash(Effect::question), pg::call(&database_closed_limit));
}

Question question_of(const Definition& definition) {
  using namespace arg;
  FunctionCallInfo fcinfo = pg::call([&] { return definition.as_call(); });
  const pg::ShortRequest request = pg::call([&] { return pg::short_request(fcinfo, k); });
  Question question;
  question.meaning = meaning_of(definition);
  question.scope = pg::scope_of(request);
  question.scope.containing = pg::items_argument(fcinfo, containing, "containing");
  question.scope.excluding = pg::items_argument(fcinfo, excluding, "excluding");
  question.goal = pg::goal_of(request);
  question.goal.closed = PG_GETARG_BOOL(arg::closed);
  question.goal.with_ties = PG_GETARG_BOOL(with_ties);
  question.min_utility = scaled(fcinfo->args[min_utility]);
  question.min_support_share = scaled(fcinfo->args[min_support_share]);
  if (definition.has(max_basket_size)) question.max_basket_size = PG_GETARG_INT32(max_basket_size);
  if (definition.has(min_size)) question.min_size = request.sizes.min;
  if (definition.has(max_size)) question.max_size = request.sizes.max;
  if (definition.has(min_support)) question.min_support = request.min_support;

  if (definition.has(stats_min_support))
    question.stats_min_support =
        pg::call([&] { return pg::min_support_argument(fcinfo, stats_min_support); });
  question.exact_closed_limit = pg::call(&database_closed_limit);
  if (definition.has(events_k)) question.events_k = PG_GETARG_INT64(events_k);
  if (definition.is(events_threshold, "low")) question.events_threshold = &itemsets::closed::Statistics::low;
  if (definition.is(events_threshold, "high"))
    question.events_threshold = &itemsets::closed::Statistics::high;
  return question;
}

}  // namespace itemsets::stream
