#include <cmath>

#include "core/topk/miner.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/definition/definition.hpp"

#include "pg/datums.hpp"
#include "pg/top_k.hpp"
#include "pg/top_k_arguments.hpp"

extern "C" {
#include <commands/defrem.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

constexpr bool required = true;
constexpr bool optional = false;
constexpr bool in_objects = true;

using enum Effect;
constexpr std::array<ArgumentInfo, arg::count> argument_table = {{
    {"name", TEXTOID, none},
    {"source", TEXTOID, lines, required, in_objects},
    {"basket", TEXTOID, lines, required, in_objects},
    {"item", TEXTOID, lines, required, in_objects},
    {"utility", TEXTOID, lines, required, in_objects},
    {"order_by", TEXTOID, batches, required, in_objects},
    {"batch_interval", INTERVALOID, batches},
    {"batch_baskets", INT4OID, batches},
    {"window_size", INT4OID, question},
    {"anchor", TEXTOID, none, required},
    {"complete_batches", BOOLOID, none, required},
    {"time_zone", TEXTOID, lines, required},
    {"batch_offset", INTERVALOID, batches, required},
    {"filter", TEXTOID, lines, optional, in_objects},
    {"group_by", TEXTOID, batches, optional, in_objects},
    {"item_labels", TEXTOID, none, optional, in_objects},
    {"basket_columns", TEXTARRAYOID, none},
    {"k", INT8OID, question},
    {"min_size", INT4OID, question},
    {"max_size", INT4OID, question},
    {"min_support", FLOAT8OID, question},
    {"min_support_share", NUMERICOID, question},
    {"min_utility", NUMERICOID, question},
    {"containing", TEXTARRAYOID, question},
    {"excluding", TEXTARRAYOID, question},
    {"closed", BOOLOID, question, required},
    {"with_ties", BOOLOID, question, required},
    {"max_basket_size", INT4OID, question},
    {"events_k", INT8OID, question},
    {"events_threshold", TEXTOID, question, required},
    {"stats_min_support", FLOAT8OID, question},
    {"refresh", TEXTOID, none, required},
    {"max_staleness", INTERVALOID, none, required},
    {"keep_history", INT4OID, none, required},
    {"views", TEXTARRAYOID, none},
    {"suspended", BOOLOID, none},
    {"search_path", TEXTOID, none, required},
    {"date_order", TEXTOID, none, required},
    {"default_text_search_config", TEXTOID, none, required},
    {"lc_monetary", TEXTOID, none, required},
    {"lc_numeric", TEXTOID, none, required},
    {"lc_time", TEXTOID, none, required},
    {"timezone_abbreviations", TEXTOID, none, required},
}};

constexpr int most_batches = 100'000;
constexpr int longest_years = 100;

// Each of its fields counts, since PostgreSQL would let those of unlike signs cancel out.
bool is_within_a_lifetime(const Interval& interval) {
  constexpr double days_in_year = 366;
  return std::fabs(interval.month / double{MONTHS_PER_YEAR}) + std::fabs(interval.day / days_in_year) +
             std::fabs(interval.time / (days_in_year * USECS_PER_DAY)) <=
         longest_years;
}

void require_arguments(const Definition& definition, bool with_objects) {
  for (const Argument argument : arguments()) {
    const ArgumentInfo& info = info_of(argument);
    require(definition.has(argument) || !info.is_required || (info.is_in_objects && !with_objects),
            psprintf("%s must be given, and not NULL", info.name));
  }
}

void check_batches(const Definition& definition) {
  using namespace arg;
  const bool by_time = definition.has(batch_interval);
  const Interval& offset = definition.interval(batch_offset);
  require(!by_time || !definition.has(batch_baskets),
          "batch_interval and batch_baskets cannot both be given");
  require(!definition.has(batch_baskets) || definition.integer(batch_baskets) > 0,
          "batch_baskets must be positive");
  require(definition.is(anchor, "data") || definition.is(anchor, "clock"),
          "anchor must be 'data' or 'clock'");
  require(by_time || definition.is(anchor, "data"), "anchor 'clock' needs a batch_interval");
  require(is_within_a_lifetime(offset), "batch_offset must be within 100 years");
  require(by_time || (offset.month == 0 && microseconds_in(offset) == 0),
          "batch_offset needs a batch_interval");
  if (!by_time) return;
  const Interval& length = definition.interval(batch_interval);
  constexpr int64 millisecond = 1000;
  require(is_within_a_lifetime(length) && length.month >= 0 &&
              microseconds_in(length) >= (length.month > 0 ? 0 : millisecond),
          "batch_interval must be between 1 millisecond and 100 years");
  require(length.month == 0 || microseconds_in(length) == 0,
          "batch_interval cannot mix months with shorter units");
  require(length.month != 0 || offset.month == 0, "batch_offset can have months only if batch_interval has");
}

void check_question(const Definition& definition) {
  using namespace arg;
  FunctionCallInfo fcinfo = definition.as_call();
  pg::short_request(fcinfo, k);
  pg::check_minimums(fcinfo, min_support_share);
  pg::guard([&] {
    for (const Argument items : {containing, excluding, basket_columns})
      pg::items_argument(fcinfo, items, info_of(items).name);
  });
  require(PG_ARGISNULL(max_basket_size) || PG_GETARG_INT32(max_basket_size) > 0,
          "max_basket_size must be positive");
  require(PG_ARGISNULL(events_k) || PG_GETARG_INT64(events_k) > 0, "events_k must be positive");
  require(definition.is(events_threshold, "low") || definition.is(events_threshold, "mean") ||
              definition.is(events_threshold, "high"),
          "events_threshold must be 'low', 'mean' or 'high'");
  require(PG_ARGISNULL(stats_min_support) || (PG_GETARG_FLOAT8(stats_min_support) >= 1 &&
                                              std::isfinite(PG_GETARG_FLOAT8(stats_min_support))),
          "stats_min_support must be a number of baskets, at least 1");
}

}  // namespace

void require(bool holds, const char* message, const char* hint) {
  if (!holds)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", message),
            hint != nullptr ? errhint("%s", hint) : 0);
}

const ArgumentInfo& info_of(Argument argument) { return argument_table[argument]; }

std::optional<Argument> argument_named(std::string_view name) {
  for (const Argument argument : arguments())
    if (info_of(argument).name == name) return argument;
  return std::nullopt;
}

Definition Definition::of(const List* options) {
  Definition definition;
  for (DefElem* option : each<DefElem>(options)) {
    const std::optional<Argument> argument = argument_named(option->defname);
    if (!argument)
      ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
              errmsg("streams have no option \"%s\"", option->defname));
    definition.set(*argument, defGetString(option));
  }
  return definition;
}

NullableDatum Definition::value(Argument argument) const {
  return {has(argument) ? value_from(text(argument), info_of(argument).type) : 0, !has(argument)};
}

FunctionCallInfo Definition::as_call() const {
  auto* call = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(arg::count)));
  call->nargs = arg::count;
  for (const Argument argument : arguments()) call->args[argument] = value(argument);
  return call;
}

uint64 Definition::hash(Effect least) const {
  uint64 hash = 0;
  for (const Argument argument : arguments())
    if (info_of(argument).effect >= least && !info_of(argument).is_in_objects && has(argument))
      hash = mix(mix(hash, info_of(argument).name), text(argument));
  return hash;
}

ViewSet Definition::wanted_views() const {
  ViewSet wanted;
  const char* endings = nullptr;
  for (const View& view : views()) {
    wanted[view.place] = view.is_default && !has(arg::views);
    endings = joined(endings, view.ending.c_str());
  }
  if (!has(arg::views)) return wanted;
  ArrayIterator listed = array_create_iterator(DatumGetArrayTypeP(value(arg::views).value), 0, nullptr);
  for (NullableDatum element; array_iterate(listed, &element.value, &element.isnull);) {
    const char* ending = element.isnull ? "NULL" : c_string(element.value);
    const View* view = view_ending(ending + (ending[0] == '_' ? 1 : 0));
    require(view != nullptr, psprintf("views: there is no view \"%s\"", ending),
            psprintf("Choose among %s.", endings));
    wanted.set(view->place);
  }
  return wanted;
}

void Definition::check_whole() const {
  require_arguments(*this, true);
  check();
}

void Definition::check() const {
  using namespace arg;
  require_arguments(*this, flag(suspended));
  check_batches(*this);
  check_question(*this);
  wanted_views();
  require(!has(window_size) || (integer(window_size) >= 1 && integer(window_size) <= most_batches),
          "window_size must be between 1 and 100000, or NULL");
  require(integer(keep_history) >= 1 && integer(keep_history) <= most_batches,
          "keep_history must be between 1 and 100000");
  require(set_config_option("TimeZone", text(time_zone), PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, false,
                            DEBUG5, false) != 0,
          psprintf("time_zone \"%s\" is not recognized", text(time_zone)));
  require(is(refresh, "background") || is(refresh, "manual"), "refresh must be 'background' or 'manual'");
  const Interval& staleness = interval(max_staleness);
  require(is_within_a_lifetime(staleness) && staleness.month >= 0 && microseconds_in(staleness) >= 0,
          "max_staleness must be between 0 and 100 years");
}

void Definition::check_order_type(Oid type) const {
  if (!has(arg::batch_interval)) return;
  require(is_time(type), psprintf("batch_interval needs an order_by that is a date or a timestamp, not %s",
                                  type_name(type)));
  require(type != DATEOID || (interval(arg::batch_interval).time % USECS_PER_DAY == 0 &&
                              interval(arg::batch_offset).time % USECS_PER_DAY == 0),
          "batch_interval and batch_offset must be whole days when order_by is a date");
}

}  // namespace itemsets::stream
