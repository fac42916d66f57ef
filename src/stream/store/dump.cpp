#include "stream/store/table_store.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "stream/source/analysis.hpp"
#include "stream/store/dump.hpp"

extern "C" {
#include <catalog/pg_authid.h>
#include <catalog/pg_constraint.h>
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

// The extension's data has every stream's history, whatever else a dump is limited to. One that has gone on
// since must keep its own.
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

List* anchors_served_by(Oid table) {
  if (table == own_relation("stream_dump")) return all_anchors();
  List* anchors = NIL;
  scan_uses_of(RelationRelationId, table, [&](const FormData_pg_depend* use) {
    if (use->classid == ConstraintRelationId)
      anchors = list_append_unique_oid(
          anchors, GetSysCacheOid1(CONSTROID, Anum_pg_constraint_conrelid, ObjectIdGetDatum(use->objid)));
  });
  return anchors;
}

// SELECT on the stream's own table is enough, except for the database's owner, who has it without asking.
bool may_dump(const Stream& stream, Oid table) {
  const Oid role = GetUserId();
  if (pg_class_aclcheck(stream.id, role, ACL_SELECT) == ACLCHECK_OK) return true;
  if (!has_privs_of_role(role, ROLE_PG_DATABASE_OWNER)) return table == stream.linked(dump_link);
  const std::optional<Oid> lines = stream.own_lines_view();
  const Analysis* source = lines ? analyse_lines(*lines, role) : nullptr;
  return source != nullptr && source->is_permitted && !source->hides_rows;
}

}  // namespace

void require_dump_columns(Relation table) {
  constexpr std::array<Oid, dump_width> types = {TEXTOID, INT2OID, INT8OID, INT8OID, BYTEAOID};
  TupleDesc columns = RelationGetDescr(table);
  require(std::ranges::equal(types, std::views::iota(0, columns->natts), {}, {},
                             [&](int at) { return TupleDescAttr(columns, at)->atttypid; }),
          "a table of access method itemsets_dump must have the columns of itemsets.stream_dump",
          "After loading a dump in this session, run RESET default_table_access_method.");
}

void list_history(Relation table, Tuplestorestate* rows) {
  for (const Oid anchor : each_oid(anchors_served_by(RelationGetRelid(table)))) {
    const std::optional<Stream> stream = try_open_stream(anchor, AccessShareLock);
    if (!stream) continue;
    require_dump_columns(table);
    if (!may_dump(*stream, RelationGetRelid(table))) {
      // The extension's data also goes into dumps that leave this stream out.
      ereport(RelationGetRelid(table) == stream->linked(dump_link) ? ERROR : WARNING,
              errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
              errmsg("this role cannot dump the history of stream \"%s\"", stream->name),
              errhint("It needs SELECT on %s.", qualified_name(anchor)));
      continue;
    }
    // Without a schema, the name holds wherever the dump is replayed.
    const Datum name = CStringGetTextDatum(stream->schema == RelationGetNamespace(table)
                                               ? quote_identifier(get_rel_name(anchor))
                                               : qualified_name(anchor));
    const auto add_row = [&](const Address& address, Datum record) {
      std::array<Datum, dump_width> values = {name, Int16GetDatum(std::to_underlying(address.shelf)),
                                              UInt64GetDatum(address.slot), UInt64GetDatum(address.group),
                                              PointerGetDatum(DatumGetByteaPCopy(record))};
      std::array<bool, dump_width> nulls = {};
      tuplestore_putvalues(rows, RelationGetDescr(table), values.data(), nulls.data());
      pfree(DatumGetPointer(values[dump_record]));
    };
    for (const Shelf shelf : history_shelves()) scan_records(anchor, shelf, std::ref(add_row));
  }
}

void load_history(Relation table, TupleTableSlot* row) {
  require_dump_columns(table);
  slot_getallattrs(row);
  const Datum* values = row->tts_values;
  const int shelf = DatumGetInt16(values[dump_shelf]);
  require(!std::ranges::contains(std::span(row->tts_isnull, dump_width), true) && shelf >= 0 &&
              shelf < std::to_underlying(Shelf::state),
          "this is not a row of a stream's history");

  RangeVar* name = makeRangeVarFromNameList(textToQualifiedNameList(DatumGetTextPP(values[dump_stream])));
  if (name->schemaname == nullptr) name->schemaname = get_namespace_name(RelationGetNamespace(table));
  // The dump may have left out the stream's schema.
  const Oid anchor = RangeVarGetRelid(name, NoLock, true);
  if (!is_anchor(anchor)) return;
  if (!has_privs_of_role(GetUserId(), owner_of(anchor)))
    aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_FOREIGN_TABLE, name->relname);
  open_stream(anchor, upkeep_lock);
  const Address address = {static_cast<Shelf>(shelf), DatumGetUInt64(values[dump_slot]),
                           DatumGetUInt64(values[dump_group])};
  const ByteSpan record = pg::bytes_of(values[dump_record]);
  PushActiveSnapshot(GetLatestSnapshot());
  pg::guard_limited([&] { load_record(anchor, address, record); });
  PopActiveSnapshot();
}

}  // namespace itemsets::stream
