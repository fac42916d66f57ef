// How history gets into a dump and out of it. pg_dump reads itemsets.stream_dump, which is always empty,
// joined to the rows of the first function here; a restore writes to it, and the second stores each row.
#include "stream/store/table_store.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"

extern "C" {
#include <commands/trigger.h>
#include <replication/logicalworker.h>
#include <utils/regproc.h>
#include <utils/varlena.h>
}

namespace itemsets::stream {
namespace {

enum DumpColumn { dump_stream, dump_shelf, dump_slot, dump_group, dump_record, dump_width };

// In this order, so that a stream's list of windows comes first.
auto history_shelves() {
  return std::views::iota(uint8_t{0}, std::to_underlying(Shelf::state)) |
         std::views::take(std::to_underlying(Shelf::first_answers) + parts().size()) |
         std::views::transform([](uint8_t number) { return static_cast<Shelf>(number); });
}

// A dump has every stream's history, even if it is of one schema. One that has gone on since must keep its
// own.
bool has_gone_on(const History& live, const History& dumped) {
  return live.last_id > dumped.last_id && !live.windows.empty() &&
         !std::ranges::contains(dumped.windows, live.windows.back().last_batch, &KeptWindow::last_batch);
}

void load_record(Oid anchor, const Address& address, ByteSpan record) {
  static Oid passed_over = InvalidOid;
  const TableStore store(anchor);
  if (address.shelf == Shelf::windows) {
    passed_over = has_gone_on(History::in(store), from_record<History>(record)) ? anchor : InvalidOid;
    // Loading twice gives what the dump has, and nothing else.
    if (anchor != passed_over) pg::call([&] { delete_stored(anchor); });
  }
  if (anchor == passed_over) return;
  Draft draft(store);
  draft.put_record(address, Bytes(record.begin(), record.end()));
  if (address.shelf == Shelf::windows) return save_with_state(anchor, draft, {});
  save_draft(anchor, draft);
}

}  // namespace

SQL_FUNCTION(itemsets_dump_history) {
  InitMaterializedSRF(fcinfo, 0);
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  for (const Oid anchor : each_oid(all_anchors())) {
    const std::optional<Stream> stream = try_open_stream(anchor, AccessShareLock);
    if (!stream) continue;
    const char* name = qualified_name(anchor);
    if (pg_class_aclcheck(anchor, GetUserId(), ACL_SELECT) != ACLCHECK_OK) {
      ereport(WARNING, errmsg("the history of stream \"%s\" is left out", stream->name),
              errhint("It needs SELECT on %s.", name));
      continue;
    }
    const auto add_row = [&](const Address& address, Datum record) {
      std::array<Datum, dump_width> values = {CStringGetTextDatum(name),
                                              Int16GetDatum(std::to_underlying(address.shelf)),
                                              UInt64GetDatum(address.slot), UInt64GetDatum(address.group),
                                              PointerGetDatum(DatumGetByteaPCopy(record))};
      std::array<bool, dump_width> nulls = {};
      tuplestore_putvalues(result->setResult, result->setDesc, values.data(), nulls.data());
      pfree(DatumGetPointer(values[dump_record]));
    };
    for (const Shelf shelf : history_shelves()) scan_records(anchor, shelf, std::ref(add_row));
  }
  PG_RETURN_VOID();
}

// Also on the private tables, whose rows a new subscription copies although they describe the publisher.
SQL_FUNCTION(itemsets_load_history) {
  const auto* event = reinterpret_cast<TriggerData*>(fcinfo->context);
  if (!CALLED_AS_TRIGGER(fcinfo) || IsLogicalWorker() ||
      RelationGetRelid(event->tg_relation) != own_relation("stream_dump"))
    return 0;
  TupleTableSlot* row = event->tg_trigslot;
  slot_getallattrs(row);
  const Datum* values = row->tts_values;
  const int shelf = DatumGetInt16(values[dump_shelf]);
  require(!std::ranges::contains(std::span(row->tts_isnull, dump_width), true) && shelf >= 0 &&
              shelf < std::to_underlying(Shelf::state),
          "this is not a row of a stream's history");

  // The dump may have left out the stream's schema.
  const RangeVar* name =
      makeRangeVarFromNameList(textToQualifiedNameList(DatumGetTextPP(values[dump_stream])));
  const Oid anchor = RangeVarGetRelid(name, NoLock, true);
  if (!is_anchor(anchor)) return 0;
  if (!has_privs_of_role(GetUserId(), owner_of(anchor)))
    aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_FOREIGN_TABLE, name->relname);
  open_stream(anchor, upkeep_lock);
  const Address address = {static_cast<Shelf>(shelf), DatumGetUInt64(values[dump_slot]),
                           DatumGetUInt64(values[dump_group])};
  const ByteSpan record = pg::bytes_of(values[dump_record]);
  PushActiveSnapshot(GetLatestSnapshot());
  pg::guard_limited([&] { load_record(anchor, address, record); });
  PopActiveSnapshot();
  return 0;
}

}  // namespace itemsets::stream
