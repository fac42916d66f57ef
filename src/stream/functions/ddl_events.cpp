// What follows when users change a stream's objects with plain DDL. Each of these event triggers runs as the
// role that gave the command.
#include "stream/objects/anchor.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/identity.hpp"
#include "stream/objects/commands.hpp"
#include "stream/objects/dump_tables.hpp"
#include "stream/source/timescale.hpp"
#include "stream/source/triggers.hpp"
#include "stream/store/table_store.hpp"

extern "C" {
#include <catalog/pg_inherits.h>
#include <catalog/pg_rewrite.h>
#include <commands/event_trigger.h>
#include <commands/trigger.h>
#include <executor/spi.h>
}

namespace itemsets::stream {
namespace {

// The values of a query's one column.
List* ids_from(const char* query) {
  MemoryContext caller = CurrentMemoryContext;
  SPI_connect();
  if (SPI_execute(query, false, 0) != SPI_OK_SELECT) elog(ERROR, "could not query the catalogs");
  MemoryContextSwitchTo(caller);
  List* ids = NIL;
  bool is_null = false;
  for (HeapTuple row : std::span(SPI_tuptable->vals, SPI_processed))
    ids = lappend_oid(ids, DatumGetObjectId(SPI_getbinval(row, SPI_tuptable->tupdesc, 1, &is_null)));
  SPI_finish();
  return ids;
}

// The stream that a trigger goes with, or that the rule of a view reads.
std::optional<Oid> anchor_behind(Oid catalog, Oid object) {
  std::optional<Oid> anchor;
  const std::array keys = {oid_key(Anum_pg_depend_classid, catalog), oid_key(Anum_pg_depend_objid, object)};
  scan_catalog(DependRelationId, DependDependerIndexId, keys, [&](HeapTuple row, TupleDesc) {
    const auto* use = form_of<FormData_pg_depend>(row);
    if (use->refclassid == RelationRelationId && is_anchor(use->refobjid)) anchor = use->refobjid;
  });
  return anchor;
}

// ENABLE TRIGGER ALL, as a restore runs it, would leave a stream's triggers off for replicated rows.
void fire_always(Oid table) {
  List* rows = NIL;
  scan_triggers(table, [&](HeapTuple row, TupleDesc columns) {
    const auto* trigger = form_of<FormData_pg_trigger>(row);
    if (trigger->tgenabled == TRIGGER_FIRES_ON_ORIGIN && capturing_condition(row, columns) != nullptr)
      rows = lappend(rows, heap_copytuple(row));
  });
  if (rows == NIL) return;
  for (HeapTuple row : each<HeapTupleData>(rows)) make_fire_always(row);
  CommandCounterIncrement();
  for (const Oid partition : each_oid(find_inheritance_children(table, ShareRowExclusiveLock)))
    fire_always(partition);
}

// A view reads the anchor with its owner's rights, and only the stream's owner has any.
void require_one_owner(Oid relation) {
  const std::optional<Oid> anchor = anchor_behind(RewriteRelationId, rule_of_view(relation));
  if (!anchor || owner_of(relation) == owner_of(*anchor)) return;
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("view %s must have the same owner as stream \"%s\"", qualified_name(relation),
                 open_stream(*anchor, NoLock).name),
          errhint("Grant SELECT on the view, or pass on the whole stream with REASSIGN OWNED."));
}

bool changes_owner(const Node* statement) {
  return IsA(statement, AlterTableStmt) &&
         std::ranges::contains(each<AlterTableCmd>(reinterpret_cast<const AlterTableStmt*>(statement)->cmds),
                               AT_ChangeOwner, &AlterTableCmd::subtype);
}

// A sale must never fail for want of a right on the extension.
void keep_public(const char* function) {
  const Datum is_public = OidFunctionCall3(
      F_HAS_FUNCTION_PRIVILEGE_NAME_OID_TEXT, DirectFunctionCall1(namein, CStringGetDatum("public")),
      ObjectIdGetDatum(own_function(function)), CStringGetTextDatum("EXECUTE"));
  if (!DatumGetBool(is_public))
    run_sql(psprintf("GRANT EXECUTE ON FUNCTION itemsets.%s TO PUBLIC", function));
}

void keep_chunk_rights(const List* tables) {
  for (const Oid table : each_oid(tables)) {
    bool is_followed = false;
    scan_triggers(table, [&](HeapTuple row, TupleDesc) {
      is_followed |= form_of<FormData_pg_trigger>(row)->tgfoid == own_function("_capture");
    });
    if (is_followed) require_chunk_rights(table);
  }
}

// PostgreSQL refuses this too, but names a trigger or a rule, and no cure.
void refuse_retyping(Oid table, const char* column) {
  const AttrNumber number = get_attnum(table, column);
  if (number <= InvalidAttrNumber) return;
  List* anchors = NIL;
  scan_uses_of(RelationRelationId, table, [&](const FormData_pg_depend* use) {
    if (use->refobjsubid != number ||
        (use->classid != TriggerRelationId && use->classid != RewriteRelationId))
      return;
    if (const auto anchor = anchor_behind(use->classid, use->objid))
      anchors = list_append_unique_oid(anchors, *anchor);
  });
  list_sort(anchors, list_oid_cmp);
  const char* calls = nullptr;
  for (const Oid anchor : each_oid(anchors))
    if (const std::optional<Stream> stream = try_open_stream(anchor, AccessShareLock)) {
      const char* name = quote_qualified_identifier(get_namespace_name(stream->schema), stream->name);
      calls = joined(calls, psprintf("itemsets.suspend(%s)", quote_literal_cstr(name)));
    }
  if (calls != nullptr)
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("cannot alter the type of column \"%s\" while a stream reads it: suspend the stream first",
                   column),
            errhint("SELECT %s; then alter the column, and call itemsets.resume.", calls));
}

}  // namespace

SQL_FUNCTION(itemsets_before_alter) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) PG_RETURN_VOID();
  Node* statement = reinterpret_cast<EventTriggerData*>(fcinfo->context)->parsetree;
  if (!IsA(statement, AlterTableStmt)) PG_RETURN_VOID();
  for (const AlterTableCmd* change : each<AlterTableCmd>(castNode(AlterTableStmt, statement)->cmds)) {
    if (change->subtype != AT_AlterColumnType) continue;
    const Oid table = RangeVarGetRelid(castNode(AlterTableStmt, statement)->relation, NoLock, true);
    if (!OidIsValid(table) || !has_privs_of_role(GetUserId(), owner_of(table))) break;
    for (const Oid member : each_oid(find_all_inheritors(table, NoLock, nullptr)))
      refuse_retyping(member, change->name);
  }
  PG_RETURN_VOID();
}

SQL_FUNCTION(itemsets_after_command) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) PG_RETURN_VOID();
  const Node* statement = reinterpret_cast<EventTriggerData*>(fcinfo->context)->parsetree;
  if (!OidIsValid(extension_schema()))
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("schema \"itemsets\" cannot be renamed, or sales would go unnoticed"));
  const Caller caller = become(GetUserId());
  if (IsA(statement, GrantStmt)) {
    keep_public("_note");
    keep_public("_capture");
    keep_chunk_rights(hypertables());
  } else if (IsA(statement, CreatePublicationStmt) || IsA(statement, AlterPublicationStmt)) {
    // Other roles can publish only the tables that they name.
    if (superuser()) wait_for_the_other_kind(Making::publication);
    keep_all_unpublished();
  } else if (IsA(statement, CreateForeignTableStmt)) {
    // A restore makes a stream's anchor after its dump table.
    keep_all_unpublished();
  } else {
    const List* altered = ids_from("SELECT objid FROM pg_event_trigger_ddl_commands()");
    if (changes_owner(statement)) keep_chunk_rights(altered);
    std::ranges::for_each(each_oid(altered), changes_owner(statement) ? require_one_owner : fire_always);
    std::ranges::for_each(each_oid(altered), keep_unpublished);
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
