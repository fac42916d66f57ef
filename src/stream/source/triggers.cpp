#include "stream/source/triggers.hpp"

#include "stream/identity.hpp"
// The core's headers come before PostgreSQL's.
#include "capture/capture.hpp"
#include "stream/objects/commands.hpp"
#include "stream/source/timescale.hpp"

extern "C" {
#include <catalog/dependency.h>
#include <catalog/pg_authid.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_rewrite.h>
#include <commands/defrem.h>
#include <commands/trigger.h>
#include <parser/parser.h>
#include <rewrite/prs2lock.h>
}

namespace itemsets::stream {
namespace {

const char* column_list(const char* start, const char* row, Oid table, const List* columns) {
  for (int at = 0; at < list_length(columns); ++at)
    start = joined(start, psprintf("%s.%s", row,
                                   quote_identifier(get_attname(table, list_nth_int(columns, at), false))));
  return start == nullptr ? "" : start;
}

const char* free_trigger_name(const Stream& stream, Oid table, const char* event) {
  for (int number = 0;; ++number) {
    const char* name =
        makeObjectName("itemsets", stream.name, number == 0 ? event : psprintf("%s%d", event, number));
    const auto has_it = [&](Oid member) { return OidIsValid(get_trigger_oid(member, name, true)); };
    if (std::ranges::none_of(each_oid(find_all_inheritors(table, NoLock, nullptr)), has_it)) return name;
  }
}

void create_trigger(const Stream& stream, Oid table, const char* event, const char* condition) {
  const char* sql = psprintf(
      "CREATE TRIGGER %s AFTER %s ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION itemsets._capture()",
      quote_identifier(free_trigger_name(stream, table, event)), event, qualified_name(table), condition);
  auto* statement =
      castNode(CreateTrigStmt, linitial_node(RawStmt, raw_parser(sql, RAW_PARSE_DEFAULT))->stmt);
  // The right on a partitioned table is to do for its partitions. This call runs nobody's code.
  const Caller owner = become(BOOTSTRAP_SUPERUSERID);
  CreateTrigger(statement, sql, table, InvalidOid, InvalidOid, InvalidOid, InvalidOid, InvalidOid, nullptr,
                false, false);
  return_to(owner);
  CommandCounterIncrement();
}

// A partition's copies are not among them.
List* triggers_of(Oid anchor) {
  List* triggers = NIL;
  scan_uses_of(RelationRelationId, anchor, [&](const FormData_pg_depend* use) {
    if (use->classid == TriggerRelationId) triggers = lappend_oid(triggers, use->objid);
  });
  return triggers;
}

// The arguments of a call to that function or operator, or NIL.
const List* call_arguments(Node* node, Oid function) {
  return IsA(node, FuncExpr) && castNode(FuncExpr, node)->funcid == function ? castNode(FuncExpr, node)->args
                                                                             : NIL;
}

const List* operands(Node* node, BoolExprType operation) {
  const bool matches = IsA(node, BoolExpr) && castNode(BoolExpr, node)->boolop == operation;
  return matches && list_length(castNode(BoolExpr, node)->args) == 2 ? castNode(BoolExpr, node)->args : NIL;
}

// The numbers of those that are columns of that row, with 0 for any other.
List* column_numbers(const List* expressions, int row) {
  List* numbers = NIL;
  for (Var* column : each<Var>(expressions))
    numbers = lappend_int(numbers, IsA(column, Var) && column->varno == row ? column->varattno : 0);
  return numbers;
}

bool notes_key(Node* node, int row, Oid anchor, const SourceTable* table) {
  if (stream_noted_by(node) != anchor) return false;
  const List* noted = column_numbers(list_copy_tail(castNode(FuncExpr, node)->args, 1), row);
  const List* whole_table = lappend_int(NIL, TableOidAttributeNumber);
  return equal(noted, whole_table) || equal(noted, list_concat_copy(whole_table, table->key_columns));
}

bool notes_update(Node* condition, Oid anchor, const SourceTable* table) {
  const List* steps = operands(condition, AND_EXPR);
  if (steps == NIL) return false;
  const List* rows = call_arguments(each<Node>(steps)[0], F_RECORD_IMAGE_NE);
  const List* notes = operands(each<Node>(steps)[1], OR_EXPR);
  if (rows == NIL || notes == NIL || !IsA(linitial(rows), RowExpr) || !IsA(lsecond(rows), RowExpr))
    return false;
  const List* watched = column_numbers(linitial_node(RowExpr, rows)->args, PRS2_OLD_VARNO);
  return equal(watched, column_numbers(lsecond_node(RowExpr, rows)->args, PRS2_NEW_VARNO)) &&
         list_difference_int(table->read_columns, watched) == NIL &&
         notes_key(each<Node>(notes)[0], PRS2_OLD_VARNO, anchor, table) &&
         notes_key(each<Node>(notes)[1], PRS2_NEW_VARNO, anchor, table);
}

}  // namespace

void create_triggers(const Stream& stream, const Analysis* source) {
  List* tables = NIL;
  for (const SourceTable* table : each<SourceTable>(source->tables)) {
    if (pg_class_aclcheck(table->id, stream.owner, ACL_TRIGGER) != ACLCHECK_OK)
      ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
              errmsg("source: TRIGGER on table %s is needed", qualified_name(table->id)));
    require_chunk_rights(table->id);
    tables = list_concat(tables, find_all_inheritors(table->id, NoLock, nullptr));
  }
  lock_together(tables, ShareRowExclusiveLock);
  for (const SourceTable* table : each<SourceTable>(source->tables)) {
    const auto note = [&](const char* row) {
      return psprintf("itemsets._note(%s, %s)", quote_literal_cstr(qualified_name(stream.id)),
                      column_list(psprintf("%s.tableoid", row), row, table->id, table->key_columns));
    };
    const auto read = [&](const char* row) {
      return column_list(nullptr, row, table->id, table->read_columns);
    };
    create_trigger(stream, table->id, "insert", note("NEW"));
    create_trigger(stream, table->id, "delete", note("OLD"));
    create_trigger(stream, table->id, "update",
                   psprintf("record_image_ne(ROW(%s), ROW(%s)) AND (%s OR %s)", read("OLD"), read("NEW"),
                            note("OLD"), note("NEW")));
    capture::library().pass_triggers_down(table->id);
  }
}

List* tables_with_triggers(Oid anchor) {
  List* tables = NIL;
  for (const Oid trigger : each_oid(triggers_of(anchor)))
    scan_catalog(TriggerRelationId, TriggerOidIndexId, std::array{oid_key(Anum_pg_trigger_oid, trigger)},
                 [&](HeapTuple row, TupleDesc) {
                   tables = list_append_unique_oid(tables, form_of<FormData_pg_trigger>(row)->tgrelid);
                 });
  return tables;
}

void drop_triggers(Oid anchor) {
  ObjectAddresses* triggers = new_object_addresses();
  for (const Oid trigger : each_oid(triggers_of(anchor))) {
    const ObjectAddress address = {TriggerRelationId, trigger, 0};
    add_exact_object_address(&address, triggers);
  }
  performMultipleDeletions(triggers, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
}

// The dependencies of the views lead to the tables that they read, whatever state the stream is in.
bool owns_a_table_of(const Stream& stream, Oid role) {
  const std::optional<Oid> lines = stream.linked(lines_link);
  List* relations = lines ? lappend_oid(NIL, *lines) : NIL;
  for (int next = 0; next < list_length(relations); ++next) {
    const Oid relation = list_nth_oid(relations, next);
    if (get_rel_name(relation) == nullptr) continue;
    relations = list_concat(relations, find_inheritance_children(relation, NoLock));
    if (next > 0 && has_privs_of_role(role, owner_of(relation))) return true;
    const std::array keys = {oid_key(Anum_pg_depend_classid, RewriteRelationId),
                             oid_key(Anum_pg_depend_objid, rule_of_view(relation))};
    scan_catalog(DependRelationId, DependDependerIndexId, keys, [&](HeapTuple row, TupleDesc) {
      const auto* use = form_of<FormData_pg_depend>(row);
      if (use->refclassid == RelationRelationId) relations = list_append_unique_oid(relations, use->refobjid);
    });
  }
  return false;
}

bool serves(HeapTuple trigger, TupleDesc columns, Oid anchor, const SourceTable* table) {
  const auto* form = form_of<FormData_pg_trigger>(trigger);
  Node* condition = condition_of(trigger, columns);
  if (condition == nullptr || form->tgattr.dim1 != 0) return false;
  switch (form->tgtype) {
    case TRIGGER_TYPE_ROW | TRIGGER_TYPE_INSERT:
      return notes_key(condition, PRS2_NEW_VARNO, anchor, table);
    case TRIGGER_TYPE_ROW | TRIGGER_TYPE_DELETE:
      return notes_key(condition, PRS2_OLD_VARNO, anchor, table);
    case TRIGGER_TYPE_ROW | TRIGGER_TYPE_UPDATE:
      return notes_update(condition, anchor, table);
    default:
      return false;
  }
}

}  // namespace itemsets::stream
