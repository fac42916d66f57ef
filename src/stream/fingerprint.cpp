// The fingerprint covers whatever changes lines without firing a trigger: the files of the tables (TRUNCATE,
// rewrites, partitions that come and go, a restore), the triggers themselves, and the views' meaning.
#include <array>

#include "stream/capture.hpp"
#include "stream/change_log.hpp"
#include "stream/fingerprint.hpp"
#include "stream/identity.hpp"
#include "stream/source.hpp"

extern "C" {
#include <catalog/pg_inherits.h>
#include <catalog/pg_trigger.h>
#include <commands/trigger.h>
#include <optimizer/optimizer.h>
#include <storage/lmgr.h>
#include <utils/inval.h>
}

namespace itemsets::stream {
namespace {

struct SourceState {
  StreamId stream;
  uint64 fingerprint;
  List* tables;         // Oids, partitions included
  const char* problem;  // why changes may go unlogged, or nullptr
  // False if the active snapshot may not show what the fingerprint describes, or this transaction could
  // change the source again and leave the same fingerprint.
  bool settled;
};

void note_problem(SourceState* state, const char* problem) {
  if (state->problem == nullptr) state->problem = problem;
}

void note_age(SourceState* state, HeapTuple catalog_row) {
  const TransactionId maker = HeapTupleHeaderGetXmin(catalog_row->t_data);
  if (TransactionIdIsCurrentTransactionId(maker) || XidInMVCCSnapshot(maker, GetActiveSnapshot()))
    state->settled = false;
}

// Calls visit(row) for each row of a catalog that has `id` in the first column of the index.
template <class Visit>
void scan_catalog(Oid catalog, Oid index, AttrNumber column, Oid id, const Visit& visit) {
  Relation relation = table_open(catalog, AccessShareLock);
  ScanKeyData key;
  ScanKeyInit(&key, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(id));
  SysScanDesc scan = systable_beginscan(relation, index, true, nullptr, 1, &key);
  while (HeapTuple row = systable_getnext(scan)) visit(row);
  systable_endscan(scan);
  table_close(relation, AccessShareLock);
}

void add_trigger(SourceState* state, Relation table, const Trigger* trigger) {
  const char* name = RelationGetRelationName(table);
  if (trigger == nullptr) return note_problem(state, psprintf("a trigger on table %s is missing", name));
  if (trigger->tgenabled != TRIGGER_FIRES_ALWAYS)
    note_problem(state, psprintf("a trigger on table %s is not enabled ALWAYS", name));
  scan_catalog(TriggerRelationId, TriggerOidIndexId, Anum_pg_trigger_oid, trigger->tgoid, [&](HeapTuple row) {
    note_age(state, row);
    state->fingerprint = mix(mix(state->fingerprint, trigger->tgoid), HeapTupleHeaderGetRawXmin(row->t_data));
  });
}

// A view that was replaced may read more than the triggers were made for.
bool triggers_suffice(const SourceTable* table, const Trigger* rows, const Trigger* updates) {
  if (rows->tgnattr > 0) {
    if (rows->tgnattr != list_length(table->key_columns)) return false;
    for (int i = 0; i < rows->tgnattr; ++i)
      if (rows->tgattr[i] != list_nth_int(table->key_columns, i)) return false;
  }
  if (updates->tgqual == nullptr) return true;
  List* watched = NIL;
  for (const Var* column :
       Each<Var>(pull_vars_of_level(static_cast<Node*>(stringToNode(updates->tgqual)), 0)))
    watched = lappend_int(watched, column->varattno);
  return list_difference_int(table->read_columns, watched) == NIL;
}

// `use` is nullptr for a partition, whose triggers are copies of its parent's.
void add_table(SourceState* state, Oid id, const SourceTable* use) {
  check_stack_depth();
  Relation table = try_relation_open(id, AccessShareLock);
  if (table == nullptr) return;
  state->tables = lappend_oid(state->tables, id);
  if (const char* refusal = table_refusal(table)) note_problem(state, refusal);
  scan_catalog(RelationRelationId, ClassOidIndexId, Anum_pg_class_oid, id,
               [&](HeapTuple row) { note_age(state, row); });
  state->fingerprint = mix(mix(state->fingerprint, id), table->rd_rel->relfilenode);

  // Reading catalogs may rebuild the table's own list.
  const TriggerDesc* triggers = CopyTriggerDesc(table->trigdesc);
  const Trigger* rows = find_trigger(triggers, state->stream, TRIGGER_TYPE_INSERT);
  const Trigger* updates = find_trigger(triggers, state->stream, 0);
  add_trigger(state, table, rows);
  add_trigger(state, table, updates);
  if (use != nullptr && state->problem == nullptr && !triggers_suffice(use, rows, updates))
    note_problem(state, psprintf("the source has changed how it reads table %s", get_rel_name(id)));

  List* partitions = NIL;
  scan_catalog(InheritsRelationId, InheritsParentIndexId, Anum_pg_inherits_inhparent, id, [&](HeapTuple row) {
    const auto* link = reinterpret_cast<Form_pg_inherits>(GETSTRUCT(row));
    if (link->inhdetachpending) note_problem(state, "a partition is being detached");
    partitions = lappend_oid(partitions, link->inhrelid);
  });
  list_sort(partitions, list_oid_cmp);
  for (int i = 0; i < list_length(partitions); ++i) add_table(state, list_nth_oid(partitions, i), nullptr);
  relation_close(table, NoLock);
}

Oid relation_owner(Oid relation) {
  return GetSysCacheOid1(RELOID, Anum_pg_class_relowner, ObjectIdGetDatum(relation));
}

SourceState examine(StreamId stream) {
  SourceState state = {stream, 0, NIL, nullptr, true};
  const Oid lines = stream_relation(stream, "lines");
  const Oid key = key_file(stream);
  if (!OidIsValid(lines) || !OidIsValid(key)) {
    state.problem = "one of its views in schema itemsets is missing or empty";
    return state;
  }
  const Source* source = analyse_source(lines, relation_owner(stream_relation(stream, "key")));
  state.fingerprint = mix(source->meaning, key);
  state.problem = source->refusal;
  for (const SourceTable* table : Each<SourceTable>(source->tables)) add_table(&state, table->id, table);
  return state;
}

// States are remembered until any catalog that they could depend on changes.
MemoryContext remembered_memory = nullptr;
List* remembered = NIL;
bool catalogs_changed = false;

void watch_catalogs() {
  remembered_memory = AllocSetContextCreate(TopMemoryContext, "itemsets sources", ALLOCSET_SMALL_SIZES);
  CacheRegisterRelcacheCallback([](Datum, Oid) { catalogs_changed = true; }, 0);
  for (const int cache : {PROCOID, ENUMOID, AUTHOID, AUTHMEMROLEMEM})
    CacheRegisterSyscacheCallback(
        cache, [](Datum, int, uint32) { catalogs_changed = true; }, 0);
}

// Its `settled` is not to be used. Locks the tables, so that it stays true.
const SourceState* current_state(StreamId stream) {
  if (remembered_memory == nullptr) watch_catalogs();
  for (const SourceState* state : Each<SourceState>(remembered)) {
    if (state->stream != stream || catalogs_changed) continue;
    for (int i = 0; i < list_length(state->tables); ++i)
      LockRelationOid(list_nth_oid(state->tables, i), AccessShareLock);
    AcceptInvalidationMessages();
    if (!catalogs_changed) return state;
  }
  if (catalogs_changed) {
    remembered = NIL;
    MemoryContextReset(remembered_memory);
    catalogs_changed = false;
  }
  const SourceState found = examine(stream);
  MemoryContext caller = MemoryContextSwitchTo(remembered_memory);
  auto* state = allocate<SourceState>();
  *state = found;
  state->tables = list_copy(found.tables);
  if (found.problem != nullptr) state->problem = pstrdup(found.problem);
  remembered = lappend(remembered, state);
  MemoryContextSwitchTo(caller);
  return state;
}

// Rows of this transaction whose trigger has yet to fire are visible, but not noted.
bool triggers_pending(const SourceState* state) {
  if (!TransactionIdIsValid(GetTopTransactionIdIfAny())) return false;
  for (int i = 0; i < list_length(state->tables); ++i)
    if (AfterTriggerPendingOnRel(list_nth_oid(state->tables, i))) return true;
  return false;
}

}  // namespace

bool source_matches(StreamId stream, int64 fingerprint) {
  const SourceState* state = current_state(stream);
  return state->problem == nullptr && static_cast<int64>(state->fingerprint) == fingerprint &&
         !triggers_pending(state);
}

bool stored_is_current(StreamId stream, int64 fingerprint, TimestampTz valid_from, TimestampTz valid_until) {
  const TimestampTz now = GetCurrentTransactionStartTimestamp();
  return valid_from <= now && now < valid_until && !has_changes(stream) &&
         source_matches(stream, fingerprint);
}

SQL_FUNCTION(itemsets_source_matches) {
  require_engine(fcinfo);
  PG_RETURN_BOOL(source_matches(PG_GETARG_INT64(0), PG_GETARG_INT64(1)));
}

SQL_FUNCTION(itemsets_stored_is_current) {
  require_engine(fcinfo);
  PG_RETURN_BOOL(stored_is_current(PG_GETARG_INT64(0), PG_GETARG_INT64(1), PG_GETARG_TIMESTAMPTZ(2),
                                   PG_GETARG_TIMESTAMPTZ(3)));
}

// The fingerprint to store with what the active snapshot shows; NULL if none would be safe.
SQL_FUNCTION(itemsets_fingerprint) {
  require_engine(fcinfo);
  const SourceState state = examine(PG_GETARG_INT64(0));
  if (state.problem != nullptr || !state.settled) PG_RETURN_NULL();
  PG_RETURN_INT64(static_cast<int64>(state.fingerprint));
}

SQL_FUNCTION(itemsets_source_problem) {
  require_engine(fcinfo);
  const char* problem = current_state(PG_GETARG_INT64(0))->problem;
  if (problem == nullptr) PG_RETURN_NULL();
  PG_RETURN_TEXT_P(cstring_to_text(problem));
}

}  // namespace itemsets::stream
