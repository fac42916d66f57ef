// What follows when users change a stream's objects with plain DDL. Each of these event triggers runs as the
// role that gave the command.
#include "stream/objects/anchor.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/identity.hpp"
#include "stream/objects/commands.hpp"
#include "stream/source/triggers.hpp"
#include "stream/store/table_store.hpp"

extern "C" {
#include <catalog/indexing.h>
#include <catalog/pg_inherits.h>
#include <commands/event_trigger.h>
#include <commands/trigger.h>
#include <utils/inval.h>
}

namespace itemsets::stream {
namespace {

// The values of a query's one column.
List* ids_from(const char* query) {
  List* ids = NIL;
  for (const char* next = run_sql(psprintf("SELECT string_agg(id::text, ' ') FROM (%s) q(id)", query));
       next != nullptr && *next != '\0';)
    ids = lappend_oid(ids, strtoul(next, const_cast<char**>(&next), 10));
  return ids;
}

// ENABLE TRIGGER ALL, as a restore runs it, would leave a stream's triggers off for replicated rows. And
// history that is loaded under DISABLE TRIGGER ALL would go nowhere.
void fire_always(Oid table) {
  const bool is_dump = table == own_relation("stream_dump");
  const Oid function = own_function(is_dump ? "_load_history" : "_capture");
  List* rows = NIL;
  scan_triggers(table, [&](HeapTuple row, TupleDesc) {
    const auto* trigger = form_of<FormData_pg_trigger>(row);
    if (trigger->tgfoid == function && (trigger->tgenabled == TRIGGER_FIRES_ON_ORIGIN ||
                                        (is_dump && trigger->tgenabled != TRIGGER_FIRES_ALWAYS)))
      rows = lappend(rows, heap_copytuple(row));
  });
  if (rows == NIL) return;
  Relation catalog = table_open(TriggerRelationId, RowExclusiveLock);
  for (HeapTuple row : each<HeapTupleData>(rows)) {
    reinterpret_cast<Form_pg_trigger>(GETSTRUCT(row))->tgenabled = TRIGGER_FIRES_ALWAYS;
    CatalogTupleUpdate(catalog, &row->t_self, row);
  }
  table_close(catalog, RowExclusiveLock);
  CacheInvalidateRelcacheByRelid(table);
  CommandCounterIncrement();
  for (const Oid partition : each_oid(find_inheritance_children(table, ShareRowExclusiveLock)))
    fire_always(partition);
}

// A view reads the anchor with its owner's rights, and only the stream's owner has any.
void require_one_owner(Oid relation) {
  const List* pairs = ids_from(psprintf(
      "SELECT unnest(ARRAY[ev_class, refobjid]) FROM pg_rewrite r JOIN pg_depend d ON (classid, objid) = "
      "(r.tableoid, r.oid) "
      "JOIN pg_foreign_table ON (refclassid, refobjid) = ('pg_class'::regclass, ftrelid) WHERE ev_class = %u",
      relation));
  if (pairs == NIL || !is_anchor(lsecond_oid(pairs)) || owner_of(relation) == owner_of(lsecond_oid(pairs)))
    return;
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("view %s must have the same owner as stream \"%s\"", qualified_name(relation),
                 open_stream(lsecond_oid(pairs), NoLock).name),
          errhint("Grant SELECT on the view, or pass on the whole stream with REASSIGN OWNED."));
}

bool changes_owner(const Node* statement) {
  return IsA(statement, AlterTableStmt) &&
         std::ranges::contains(each<AlterTableCmd>(reinterpret_cast<const AlterTableStmt*>(statement)->cmds),
                               AT_ChangeOwner, &AlterTableCmd::subtype);
}

// A sale must never fail for want of a right on the extension.
void keep_note_public() {
  const Oid note = own_function("_note");
  const Datum is_public = OidFunctionCall3(F_HAS_FUNCTION_PRIVILEGE_NAME_OID_TEXT,
                                           DirectFunctionCall1(namein, CStringGetDatum("public")),
                                           ObjectIdGetDatum(note), CStringGetTextDatum("EXECUTE"));
  if (!DatumGetBool(is_public)) run_sql("GRANT EXECUTE ON FUNCTION itemsets._note TO PUBLIC");
}

}  // namespace

SQL_FUNCTION(itemsets_after_command) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) PG_RETURN_VOID();
  const Node* statement = reinterpret_cast<EventTriggerData*>(fcinfo->context)->parsetree;
  if (!OidIsValid(extension_schema()))
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("schema \"itemsets\" cannot be renamed, or sales would go unnoticed"));
  const Caller caller = become(GetUserId());
  if (IsA(statement, GrantStmt)) {
    keep_note_public();
  } else {
    for (const Oid id : each_oid(ids_from("SELECT objid FROM pg_event_trigger_ddl_commands()"))) {
      if (IsA(statement, CreateTrigStmt))
        tie_to_stream(id);
      else if (changes_owner(statement))
        require_one_owner(id);
      else
        fire_always(id);
    }
  }
  return_to(caller);
  PG_RETURN_VOID();
}

// A CASCADE that takes a stream's source takes the rest of the stream. A plain DROP takes only what it names,
// as pg_restore --clean expects.
SQL_FUNCTION(itemsets_after_drop) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) PG_RETURN_VOID();
  const Caller caller = become(GetUserId());
  for (const Oid dropped : each_oid(ids_from("SELECT objid FROM pg_event_trigger_dropped_objects() WHERE "
                                             "object_type = 'foreign table' AND objsubid = 0")))
    delete_stored(dropped);
  const List* unlinked =
      ids_from(psprintf("SELECT c.oid FROM pg_event_trigger_dropped_objects(), pg_class c JOIN pg_namespace "
                        "n ON n.oid = relnamespace "
                        "WHERE object_type = 'table constraint' AND NOT original AND (nspname, relname, "
                        "'%s') = (address_names[1]::name, address_names[2]::name, address_names[3])",
                        lines_link));
  for (const Oid anchor : each_oid(unlinked))
    if (is_anchor(anchor)) remove(open_stream(anchor, AccessExclusiveLock), DROP_CASCADE);
  return_to(caller);
  PG_RETURN_VOID();
}

}  // namespace itemsets::stream
