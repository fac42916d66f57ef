// The function behind a stream's views. While the stored answer is current, it runs no SQL.
#include <array>
#include <optional>
#include <string_view>

#include "stream/fingerprint.hpp"
#include "stream/identity.hpp"
#include "stream/row_arrays.hpp"
#include "stream/worker.hpp"

extern "C" {
#include <access/xlog.h>
#include <utils/uuid.h>
}

namespace itemsets::stream {
namespace {

constexpr std::string_view kHistorySuffix = "_history";
// The columns that begin every view. The first three are stored as text.
constexpr std::array kWindowColumns = {"group_key", "window_start", "window_end", "is_full", "computed_at"};
constexpr int kTextColumns = 3;

// Calls visit(row) for the stream's rows in one of the extension's tables, under the active snapshot.
template <class Visit>
void scan_rows(const char* table_name, StreamId stream, bool only_unfrozen, const Visit& visit) {
  Relation table = table_open(own_relation(table_name), AccessShareLock);
  std::array<ScanKeyData, 2> keys = {stream_key(stream)};
  ScanKeyInit(&keys[1], 2, BTEqualStrategyNumber, F_BOOLEQ, BoolGetDatum(false));
  SysScanDesc scan = begin_scan(table, GetActiveSnapshot(), only_unfrozen ? 2 : 1, keys.data());
  while (HeapTuple tuple = systable_getnext(scan)) visit(Row{tuple, RelationGetDescr(table)});
  systable_endscan(scan);
  table_close(table, AccessShareLock);
}

void check_column(TupleDesc wanted, int index, Oid type) {
  if (index >= wanted->natts || TupleDescAttr(wanted, index)->atttypid != type)
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH), errmsg("the view does not match its stream"));
}

Datum from_text(Datum stored, const FormData_pg_attribute* column) {
  Oid input = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(column->atttypid, &input, &parameter);
  return OidInputFunctionCall(input, TextDatumGetCString(stored), parameter, -1);
}

// Puts out the window's columns and each element of `part`, for one row of stream_answers.
void put_answer(const Row& answer, const char* part, const ReturnSetInfo* output) {
  const NullableDatum list = answer.field(part);
  if (list.isnull) return;
  TupleDesc wanted = output->setDesc;
  constexpr int kFirst = kWindowColumns.size();
  check_column(wanted, kFirst - 2, BOOLOID);
  check_column(wanted, kFirst - 1, TIMESTAMPTZOID);
  auto* values = static_cast<Datum*>(palloc(wanted->natts * sizeof(Datum)));
  auto* nulls = static_cast<bool*>(palloc(wanted->natts * sizeof(bool)));
  for (int i = 0; i < kFirst; ++i) {
    const NullableDatum field = answer.field(kWindowColumns.at(i));
    nulls[i] = field.isnull;
    values[i] =
        i < kTextColumns && !field.isnull ? from_text(field.value, TupleDescAttr(wanted, i)) : field.value;
  }
  bool checked = false;
  for_each_element(DatumGetArrayTypeP(list.value), [&](const Row& element) {
    if (!checked) {
      if (wanted->natts != kFirst + element.type->natts) check_column(wanted, wanted->natts, InvalidOid);
      for (int i = 0; i < element.type->natts; ++i)
        check_column(wanted, kFirst + i, TupleDescAttr(element.type, i)->atttypid);
      checked = true;
    }
    heap_deform_tuple(element.tuple, element.type, values + kFirst, nulls + kFirst);
    tuplestore_putvalues(output->setResult, wanted, values, nulls);
  });
}

struct Policy {
  bool in_background;
  TimestampTz accepts_since;  // an answer stored after this will do
};

std::optional<Policy> find_policy(StreamId stream, const pg_uuid_t* secret) {
  std::optional<Policy> policy;
  scan_rows("stream_definitions", stream, false, [&](const Row& definition) {
    if (memcmp(DatumGetUUIDP(definition["secret"]), secret, sizeof(pg_uuid_t)) != 0) return;
    const Datum since = DirectFunctionCall2(
        timestamptz_mi_interval, TimestampTzGetDatum(GetCurrentTimestamp()), definition["max_staleness"]);
    policy = {strcmp(TextDatumGetCString(definition["refresh"]), "background") == 0,
              DatumGetTimestampTz(since)};
  });
  return policy;
}

enum class Stored : uint8 { kUseless, kRecent, kCurrent };

Stored judge_stored(StreamId stream, const Policy& policy) {
  Stored verdict = Stored::kUseless;
  scan_rows("stream_states", stream, false, [&](const Row& state) {
    if (state.field("fingerprint").isnull) return;
    const int64 fingerprint = DatumGetInt64(state["fingerprint"]);
    if (stored_is_current(stream, fingerprint, DatumGetTimestampTz(state["valid_from"]),
                          DatumGetTimestampTz(state["valid_until"])))
      verdict = Stored::kCurrent;
    else if (DatumGetTimestampTz(state["refreshed_at"]) > policy.accepts_since &&
             source_matches(stream, fingerprint))
      verdict = Stored::kRecent;
  });
  return verdict;
}

}  // namespace

// (stream, secret, view). A function cannot tell which view called it, so the view proves itself with a
// secret that only the stream's owner can select.
SQL_FUNCTION(itemsets_read) {
  const StreamId stream = PG_GETARG_INT64(0);
  const std::optional<Policy> policy = PG_ARGISNULL(0) || PG_ARGISNULL(1) || PG_ARGISNULL(2)
                                           ? std::nullopt
                                           : find_policy(stream, PG_GETARG_UUID_P(1));
  if (!policy)
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("this transaction sees no such stream"),
            errhint("It may be newer than the transaction's snapshot, or restored without its data."));
  const std::string_view view = TextDatumGetCString(PG_GETARG_DATUM(2));
  const bool history = view.ends_with(kHistorySuffix);
  const char* part = pnstrdup(view.data(), view.size() - (history ? kHistorySuffix.size() : 0));
  if (std::string_view name = part;
      name != "top_k" && name != "top_k_items" && name != "stats" && name != "events")
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("streams have no view \"%s\"", part));

  const ReturnSetInfo* output = begin_rows(fcinfo);
  const auto put = [&](const Row& answer) { put_answer(answer, part, output); };
  const Stored stored = judge_stored(stream, *policy);
  // No commit tells the worker of the clock, a restart, a TRUNCATE or COMMIT PREPARED.
  if (stored != Stored::kCurrent && policy->in_background && !RecoveryInProgress()) {
    attach_worker_slots();
    wake_worker();
  }
  if (stored != Stored::kUseless) {
    scan_rows("stream_answers", stream, !history, put);
    return 0;
  }
  const char* arguments = psprintf(
      R"({"id": )" INT64_FORMAT R"(, "secret": "%s", "part": "%s", "history": %s})", stream,
      DatumGetCString(DirectFunctionCall1(uuid_out, PG_GETARG_DATUM(1))), part, history ? "true" : "false");
  const Oid answers_type = get_array_type(get_rel_type_id(own_relation("stream_answers")));
  const NullableDatum answers = call_engine("read", arguments, answers_type);
  if (!answers.isnull) for_each_element(DatumGetArrayTypeP(answers.value), put);
  return 0;
}

}  // namespace itemsets::stream
