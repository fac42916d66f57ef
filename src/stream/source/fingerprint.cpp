#include "stream/source/fingerprint.hpp"

#include "stream/source/indexes.hpp"
#include "stream/source/timescale.hpp"
#include "stream/source/triggers.hpp"
#include "stream/store/tables.hpp"

extern "C" {
#include <catalog/pg_inherits.h>
#include <commands/trigger.h>
#include <storage/lmgr.h>
#include <utils/inval.h>
}

namespace itemsets::stream {
namespace {

void note_problem(SourceState* state, const char* problem) {
  if (state->problem == nullptr) state->problem = problem;
}

void add_maker(SourceState* state, HeapTuple catalog_row) {
  state->makers = list_append_unique_oid(state->makers, HeapTupleHeaderGetXmin(catalog_row->t_data));
}

// A table that the source names, or one that descends from it.
struct Member {
  SourceTable table;
  // For a partition, whose triggers serve if they are copies of these.
  std::optional<const List*> parents_triggers;
};

Member child_of(const SourceTable& parent, Oid child, const List* triggers) {
  if (get_rel_relkind(parent.id) == RELKIND_PARTITIONED_TABLE) return {{child, NIL, NIL, NIL}, triggers};
  const auto in_child = [&](const List* columns) {
    List* numbers = NIL;
    for (int at = 0; at < list_length(columns); ++at)
      numbers = lappend_int(numbers, column_in_child(parent.id, list_nth_int(columns, at), child));
    return numbers;
  };
  return {{child, NIL, in_child(parent.read_columns), in_child(parent.key_columns)}, std::nullopt};
}

// Returns the triggers that serve.
List* add_triggers(SourceState* state, Oid anchor, const Member& member) {
  const Oid table = member.table.id;
  constexpr int all_events =
      TRIGGER_TYPE_ROW | TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE;
  const Oid function = own_function("_capture");
  List* serving = NIL;
  int events = 0;
  int enabled_events = 0;
  scan_triggers(table, [&](HeapTuple row, TupleDesc columns) {
    const auto* trigger = form_of<FormData_pg_trigger>(row);
    if (trigger->tgfoid != function) return;
    if (!(member.parents_triggers ? list_member_oid(*member.parents_triggers, trigger->tgparentid)
                                  : serves(row, columns, anchor, &member.table)))
      return;
    serving = lappend_oid(serving, trigger->oid);
    events |= trigger->tgtype;
    if (trigger->tgenabled == TRIGGER_FIRES_ALWAYS) enabled_events |= trigger->tgtype;
    add_maker(state, row);
    state->fingerprint += mix(trigger->oid, HeapTupleHeaderGetRawXmin(row->t_data));
  });
  if (enabled_events != all_events)
    note_problem(state, psprintf("a trigger on table %s is %s", get_rel_name(table),
                                 events == all_events ? "not enabled ALWAYS"
                                                      : "missing, or no longer fits the source"));
  return serving;
}

// False if it has just been dropped.
bool add_file(SourceState* state, Oid table, bool is_source) {
  HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
  if (!HeapTupleIsValid(row)) return false;
  state->fingerprint += mix(table, form_of<FormData_pg_class>(row)->relfilenode);
  add_maker(state, row);
  if (is_source) note_problem(state, table_refusal(form_of<FormData_pg_class>(row)));
  ReleaseSysCache(row);
  return true;
}

void add_table(SourceState* state, Oid anchor, const Member& member) {
  const Oid table = member.table.id;
  check_stack_depth();
  CHECK_FOR_INTERRUPTS();
  if (!add_file(state, table, true)) return;
  state->tables = lappend_oid(state->tables, table);
  scan_catalog(IndexRelationId, IndexIndrelidIndexId, std::array{oid_key(Anum_pg_index_indrelid, table)},
               [&](HeapTuple row, TupleDesc) {
                 state->indexes = lappend_oid(state->indexes, form_of<FormData_pg_index>(row)->indexrelid);
               });
  const List* triggers = add_triggers(state, anchor, member);
  List* children = NIL;
  scan_catalog(InheritsRelationId, InheritsParentIndexId,
               std::array{oid_key(Anum_pg_inherits_inhparent, table)}, [&](HeapTuple row, TupleDesc) {
                 const auto* link = form_of<FormData_pg_inherits>(row);
                 if (link->inhdetachpending) note_problem(state, "a partition is being detached");
                 add_maker(state, row);
                 children = lappend_oid(children, link->inhrelid);
               });
  for (const Oid child : each_oid(children))
    add_table(state, anchor, child_of(member.table, child, triggers));
}

SourceState examine(const Stream& stream) {
  const Oid view = stream.lines_view();
  const Analysis* source = analyse_lines(view, stream.owner);
  const Dependencies& dependencies = source->dependencies;
  SourceState state = {};
  state.fingerprint = mix(mix(source->meaning, view), stream.definition.hash(Effect::none));
  if (dependencies.on_user_functions || dependencies.on_user_types) state.fingerprint += hash_user_objects();
  state.dependencies = dependencies;
  state.problem = source->is_permitted ? dependencies.refusal : "its owner may not read the source";
  state.is_permitted = source->is_permitted;
  state.named = source->views;
  const Node* order = lines_of(view).order_by;
  for (const SourceTable* table : each<SourceTable>(source->tables)) {
    state.named = lappend_oid(state.named, table->id);
    add_table(&state, stream.id, {*table, std::nullopt});
    state.has_chunks |= belongs_to_timescale(table->id);
    if (const Node* indexable = on_table(order, source, table->id))
      state.has_order_index |= !first_unindexed(table->id, indexable);
  }
  state.packs_lines = state.has_chunks || source->expands_rows;
  if (state.has_chunks) note_problem(&state, timescale_refusal());
  for (const char* name : {log_table, store_table}) add_file(&state, own_relation(name), false);
  return state;
}

SourceState copy_state(SourceState state) {
  for (List** list : {&state.named, &state.tables, &state.indexes, &state.makers}) *list = list_copy(*list);
  if (state.problem != nullptr) state.problem = pstrdup(state.problem);
  state.dependencies.refusal = nullptr;
  return state;
}

// A state is remembered until a catalog that it could depend on changes.
struct Remembered {
  MemoryContext memory;
  Oid stream;
  List* others;  // relations, besides those of the state
  SourceState state;
  bool is_valid;
};

List* remembered = NIL;
uint64 catalog_changes = 0;

// InvalidOid stands for all.
void forget_relation(Datum /*argument*/, Oid relation) {
  ++catalog_changes;
  for (Remembered* entry : each<Remembered>(remembered))
    entry->is_valid &= OidIsValid(relation) && !list_member_oid(entry->others, relation) &&
                       !list_member_oid(entry->state.named, relation) &&
                       !list_member_oid(entry->state.tables, relation);
}

void watch_catalogs() {
  static bool is_watching = false;
  if (std::exchange(is_watching, true)) return;
  CacheRegisterRelcacheCallback(forget_relation, 0);
  for (const int cache :
       {PROCOID, ENUMOID, NAMESPACEOID, AUTHOID, AUTHMEMROLEMEM, DATABASEOID, FOREIGNTABLEREL})
    CacheRegisterSyscacheCallback(cache, [](Datum, int, uint32) { forget_relation(0, InvalidOid); }, 0);
}

void remember(Oid stream, const SourceState& state) {
  const List* others =
      lappend_oid(lappend_oid(lappend_oid(NIL, stream), own_relation(log_table)), own_relation(store_table));
  MemoryContext memory = AllocSetContextCreate(TopMemoryContext, "itemsets source", ALLOCSET_SMALL_SIZES);
  MemoryContext caller = MemoryContextSwitchTo(memory);
  auto* entry = allocate<Remembered>();
  *entry = {memory, stream, list_copy(others), copy_state(state), true};
  MemoryContextSwitchTo(TopMemoryContext);
  remembered = lappend(remembered, entry);
  MemoryContextSwitchTo(caller);
}

void forget_invalid() {
  for (int at = list_length(remembered) - 1; at >= 0; --at) {
    const Remembered* entry = each<Remembered>(remembered)[at];
    if (entry->is_valid) continue;
    remembered = list_delete_nth_cell(remembered, at);
    MemoryContextDelete(entry->memory);
  }
}

SourceState known_state(const Stream& stream) {
  watch_catalogs();
  for (const Remembered* entry : each<Remembered>(remembered)) {
    if (entry->stream != stream.id || !entry->is_valid) continue;
    for (const Oid relation : each_oid(entry->state.named)) LockRelationOid(relation, AccessShareLock);
    AcceptInvalidationMessages();
    if (entry->is_valid) return copy_state(entry->state);
  }
  forget_invalid();
  AcceptInvalidationMessages();
  const uint64 changes_before = catalog_changes;
  const SourceState state = examine(stream);
  remember(stream.id, state);
  static_cast<Remembered*>(llast(remembered))->is_valid = catalog_changes == changes_before;
  return state;
}

}  // namespace

bool SourceState::is_settled() const {
  return std::ranges::none_of(each_oid(makers), [](TransactionId maker) {
    return TransactionIdIsCurrentTransactionId(maker) || XidInMVCCSnapshot(maker, GetActiveSnapshot());
  });
}

bool SourceState::was_rewritten() const {
  if (has_chunks && was_recompressed(tables)) return true;
  if (is_settled()) return false;
  Relation catalog = table_open(RelationRelationId, AccessShareLock);
  const bool found = std::ranges::any_of(each_oid(tables), [&](Oid table) {
    HeapTuple now = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(table));
    if (now == nullptr || TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(now->t_data)))
      return false;
    ScanKeyData key = oid_key(Anum_pg_class_oid, table);
    SysScanDesc scan = systable_beginscan(catalog, ClassOidIndexId, true, GetActiveSnapshot(), 1, &key);
    HeapTuple then = systable_getnext(scan);
    const bool differs = then != nullptr && form_of<FormData_pg_class>(then)->relfilenode !=
                                                form_of<FormData_pg_class>(now)->relfilenode;
    systable_endscan(scan);
    return differs;
  });
  table_close(catalog, AccessShareLock);
  return found;
}

SourceState source_state(const Stream& stream) {
  const SourceState state = known_state(stream);
  if (state.has_chunks) require_timescale_at_work();
  return state;
}

}  // namespace itemsets::stream
