#include <new>

#include "capture/inheritance.hpp"
#include "capture/trigger_rows.hpp"

extern "C" {
#include <catalog/dependency.h>
#include <catalog/partition.h>
#include <catalog/pg_authid.h>
#include <catalog/pg_inherits.h>
#include <commands/defrem.h>
#include <commands/event_trigger.h>
#include <commands/trigger.h>
#include <rewrite/prs2lock.h>
#include <utils/acl.h>
}

namespace itemsets::capture {
namespace {

using namespace stream;

struct Capture {
  Oid id;
  const char* name;
  int16 type;
  Node* condition;

  bool does_as(const Capture* other) const {
    return type == other->type && equal(condition, other->condition);
  }
};

List* captures_on(Oid table) {
  List* found = NIL;
  scan_triggers(table, [&](HeapTuple row, TupleDesc columns) {
    const auto* trigger = form_of<FormData_pg_trigger>(row);
    if (!TRIGGER_FOR_ROW(trigger->tgtype)) return;
    if (Node* condition = capturing_condition(row, columns))
      found =
          lappend(found, new (allocate<Capture>()) Capture{trigger->oid, pstrdup(NameStr(trigger->tgname)),
                                                           trigger->tgtype, condition});
  });
  return found;
}

// Those of the ancestor, in terms of the heir's columns, which may come in another order.
List* captures_for(Oid heir, Oid ancestor) {
  List* captures = captures_on(ancestor);
  if (captures == NIL || get_rel_relkind(heir) != RELKIND_RELATION) return NIL;
  Relation from = table_open(ancestor, AccessShareLock);
  Relation to = table_open(heir, ShareRowExclusiveLock);
  for (Capture* capture : each<Capture>(captures))
    for (const int row : {PRS2_OLD_VARNO, PRS2_NEW_VARNO})
      capture->condition =
          each<Node>(map_partition_varattnos(lappend(NIL, capture->condition), row, to, from))[0];
  table_close(to, NoLock);
  table_close(from, NoLock);
  return captures;
}

const Capture* find_like(const Capture* wanted, const List* captures) {
  for (const Capture* capture : each<Capture>(captures))
    if (capture->does_as(wanted)) return capture;
  return nullptr;
}

// CreateTrigger leaves this out for a condition that it has not parsed itself.
void depend_on_columns(const ObjectAddress& trigger, Node* condition, Oid table) {
  auto* row = makeNode(RangeTblEntry);
  row->rtekind = RTE_RELATION;
  row->relid = table;
  recordDependencyOnExpr(&trigger, condition, lappend(lappend(NIL, row), row), DEPENDENCY_NORMAL);
}

void create_capture(const Capture* capture, Oid table) {
  auto* statement = makeNode(CreateTrigStmt);
  statement->trigname = pstrdup(capture->name);
  for (int number = 1; OidIsValid(get_trigger_oid(table, statement->trigname, true)); ++number)
    statement->trigname = makeObjectName(capture->name, nullptr, psprintf("%d", number));
  statement->row = true;
  statement->timing = capture->type & TRIGGER_TYPE_TIMING_MASK;
  statement->events = capture->type & TRIGGER_TYPE_EVENT_MASK;
  // The right on a table is to do for its heirs. This call parses nothing, and runs nobody's code.
  Oid role = InvalidOid;
  int security_context = 0;
  GetUserIdAndSecContext(&role, &security_context);
  SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, security_context | SECURITY_LOCAL_USERID_CHANGE);
  const ObjectAddress trigger =
      CreateTrigger(statement, nullptr, table, InvalidOid, InvalidOid, InvalidOid, own_function("_capture"),
                    InvalidOid, capture->condition, false, false);
  SetUserIdAndSecContext(role, security_context);
  depend_on_columns(trigger, capture->condition, table);
  CommandCounterIncrement();
}

void inherit_triggers(Oid heir, Oid parent) {
  const List* present = captures_on(heir);
  for (const Capture* capture : each<Capture>(captures_for(heir, parent)))
    if (find_like(capture, present) == nullptr) create_capture(capture, heir);
}

void drop_inherited(Oid heir, Oid ancestor) {
  for (const Capture* capture : each<Capture>(captures_for(heir, ancestor))) {
    const Capture* copy = find_like(capture, captures_on(heir));
    if (copy == nullptr) continue;
    const ObjectAddress trigger = {TriggerRelationId, copy->id, 0};
    performDeletion(&trigger, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
    CommandCounterIncrement();
  }
}

List* parents_of(Oid table) {
  List* parents = NIL;
  scan_catalog(InheritsRelationId, InheritsRelidSeqnoIndexId,
               std::array{oid_key(Anum_pg_inherits_inhrelid, table)}, [&](HeapTuple row, TupleDesc) {
                 parents = lappend_oid(parents, form_of<FormData_pg_inherits>(row)->inhparent);
               });
  return parents;
}

// After the table has got a parent, or lost those. What comes by another parent as well is made again.
void follow_parents(const RangeVar* name, const List* lost) {
  const Oid table = RangeVarGetRelid(name, NoLock, true);
  // CREATE TABLE IF NOT EXISTS may have met another role's table.
  if (!OidIsValid(table) || get_rel_relispartition(table) || !has_privs_of_role(GetUserId(), owner_of(table)))
    return;
  const List* family = find_all_inheritors(table, AccessShareLock, nullptr);
  for (const RangeVar* parent : each<RangeVar>(lost))
    for (const Oid member : each_oid(family))
      drop_inherited(member, RangeVarGetRelid(parent, AccessShareLock, false));
  for (const Oid member : each_oid(family))
    for (const Oid parent : each_oid(parents_of(member))) inherit_triggers(member, parent);
  pass_triggers_down(table);
}

}  // namespace

void pass_triggers_down(Oid table) {
  check_stack_depth();
  if (get_rel_relkind(table) != RELKIND_RELATION || captures_on(table) == NIL) return;
  for (const Oid child : each_oid(find_inheritance_children(table, ShareRowExclusiveLock))) {
    CHECK_FOR_INTERRUPTS();
    inherit_triggers(child, table);
    pass_triggers_down(child);
  }
}

// An event trigger, after CREATE TABLE and ALTER TABLE.
SQL_FUNCTION(itemsets_after_table) {
  if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) PG_RETURN_VOID();
  Node* statement = reinterpret_cast<EventTriggerData*>(fcinfo->context)->parsetree;
  if (IsA(statement, CreateStmt) && castNode(CreateStmt, statement)->inhRelations != NIL)
    follow_parents(castNode(CreateStmt, statement)->relation, NIL);
  if (!IsA(statement, AlterTableStmt)) PG_RETURN_VOID();
  bool gains_parent = false;
  List* lost = NIL;
  for (const AlterTableCmd* change : each<AlterTableCmd>(castNode(AlterTableStmt, statement)->cmds)) {
    gains_parent |= change->subtype == AT_AddInherit;
    if (change->subtype == AT_DropInherit) lost = lappend(lost, change->def);
  }
  if (gains_parent || lost != NIL) follow_parents(castNode(AlterTableStmt, statement)->relation, lost);
  PG_RETURN_VOID();
}

}  // namespace itemsets::capture
