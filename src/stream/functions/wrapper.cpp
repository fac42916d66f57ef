// The foreign data wrapper behind a stream's views. PostgreSQL checks the rights of a view's owner on the
// anchor, so a scan has only to find out which view is asking.
#include "core/stream/show.hpp"
#include "stream/compute/read.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "stream/functions/row_writer.hpp"
#include "stream/source/lines.hpp"
#include "stream/source/triggers.hpp"

extern "C" {
#include <access/reloptions.h>
#include <catalog/pg_foreign_table.h>
#include <executor/executor.h>
#include <foreign/fdwapi.h>
#include <nodes/makefuncs.h>
#include <optimizer/clauses.h>
#include <optimizer/optimizer.h>
#include <optimizer/pathnode.h>
#include <optimizer/planmain.h>
#include <optimizer/restrictinfo.h>
}

namespace itemsets::stream {
namespace {

constexpr double usual_rows = 100;
constexpr Cost usual_cost = 100;

void guess_size(PlannerInfo* /*root*/, RelOptInfo* relation, Oid /*anchor*/) { relation->rows = usual_rows; }

void add_only_path(PlannerInfo* root, RelOptInfo* relation, Oid /*anchor*/) {
  // By hand, since create_foreignscan_path takes other arguments in each release.
  Path* path = &makeNode(ForeignPath)->path;
  path->pathtype = T_ForeignScan;
  path->parent = relation;
  path->pathtarget = relation->reltarget;
  path->param_info = get_baserel_parampathinfo(root, relation, relation->lateral_relids);
  path->rows = relation->rows;
  path->startup_cost = usual_cost;
  path->total_cost = usual_cost + 1;
  add_path(relation, path);
}

// The name of the anchor's column, if it is one.
std::optional<std::string_view> column_in(Node* node, const RelOptInfo* relation, Oid anchor) {
  if (IsA(node, RelabelType)) node = as_node(castNode(RelabelType, node)->arg);
  const auto* column = reinterpret_cast<Var*>(node);
  const bool is_own =
      IsA(node, Var) && static_cast<Index>(column->varno) == relation->relid && column->varattno > 0;
  if (!is_own) return std::nullopt;
  return get_attname(anchor, column->varattno, false);
}

// A view says WHERE itemsets._shows(<its ending>).
const View* view_shown_by(Node* condition, const RelOptInfo* relation, Oid anchor) {
  if (!IsA(condition, FuncExpr) || castNode(FuncExpr, condition)->funcid != own_function("_shows"))
    return nullptr;
  const auto ending = column_in(each<Node>(castNode(FuncExpr, condition)->args)[0], relation, anchor);
  return ending ? view_ending(*ending) : nullptr;
}

// The other side of `group_key = ...`, if equal values have the same text. Only that group is then computed.
Node* group_chosen_by(Node* condition, const RelOptInfo* relation, Oid anchor) {
  if (!is_plain_equality(condition)) return nullptr;
  const auto* test = castNode(OpExpr, condition);
  const auto is_integer = [](Oid type) { return type == INT2OID || type == INT4OID || type == INT8OID; };
  for (const int side : {0, 1}) {
    Node* key = each<Node>(test->args)[side];
    Node* value = each<Node>(test->args)[1 - side];
    const bool is_alike =
        exprType(key) == exprType(value) || (is_integer(exprType(key)) && is_integer(exprType(value)));
    if (column_in(key, relation, anchor) == leading_columns[group_key_column].name && is_alike &&
        (IsA(key, Var) || exprType(key) == TEXTOID) && !contain_var_clause(value) &&
        !contain_volatile_functions(value) && !contain_subplans(value))
      return value;
  }
  return nullptr;
}

ForeignScan* make_plan(PlannerInfo* /*root*/, RelOptInfo* relation, Oid anchor, ForeignPath* /*path*/,
                       List* targets, List* restrictions, Plan* outer) {
  List* shown = NIL;
  List* group = NIL;
  List* conditions = NIL;
  for (Node* condition : each<Node>(extract_actual_clauses(restrictions, false))) {
    if (const View* view = view_shown_by(condition, relation, anchor); view != nullptr && shown == NIL) {
      shown = lappend_int(NIL, view->place);
      continue;
    }
    if (Node* value = group_chosen_by(condition, relation, anchor)) group = lappend(NIL, copy_of(value));
    conditions = lappend(conditions, condition);
  }
  return make_foreignscan(targets, conditions, relation->relid, group, shown, NIL, NIL, outer);
}

struct Scan {
  Tuplestorestate* rows;  // nullptr until they are needed
  TupleTableSlot* row;
  ExprState* group;
};

void begin_scan(ForeignScanState* node, int /*flags*/) {
  const List* group = castNode(ForeignScan, node->ss.ps.plan)->fdw_exprs;
  node->fdw_state = new (allocate<Scan>())
      Scan{nullptr,
           ExecInitExtraTupleSlot(node->ss.ps.state, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor,
                                  &TTSOpsMinimalTuple),
           group == NIL ? nullptr : ExecInitExpr(each<Expr>(group)[0], &node->ss.ps)};
}

void fill_rows(ForeignScanState* node, const View& view, const Scan* scan) {
  Relation anchor = node->ss.ss_currentRelation;
  const Stream stream = open_stream(RelationGetRelid(anchor), NoLock);
  std::optional<std::string_view> group;
  if (scan->group != nullptr) {
    bool is_null = false;
    const Datum value = ExecEvalExpr(scan->group, node->ss.ps.ps_ExprContext, &is_null);
    if (is_null) return;
    group = exact_text(value, exprType(as_node(scan->group->expr)));
  }
  RowWriter writer(anchor, *view.part, scan->rows);
  PushActiveSnapshot(node->ss.ps.state->es_snapshot);
  pg::guard([&] {
    const CallMemory memory(CallMemory::Use::reading);
    const std::optional<GroupKey> only_group =
        group.transform([](std::string_view text) { return GroupKey(text); });
    const Viewer viewer{[&](const Heading& heading) { pg::call([&] { writer.begin(heading); }); },
                        [&](std::span<const Cell> cells) { pg::call([&] { writer.add(cells); }); }};
    as_owner(stream, [&] {
      with_answers(stream, view, only_group,
                   [&](const Store& store) { show(store, view, only_group, viewer); });
    });
  });
  PopActiveSnapshot();
}

// Runs in memory that is freed before the next row.
TupleTableSlot* next_row(ForeignScanState* node) {
  auto* scan = static_cast<Scan*>(node->fdw_state);
  if (scan->rows == nullptr) {
    MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);
    scan->rows = tuplestore_begin_heap(false, false, work_mem);
    MemoryContextSwitchTo(caller);
    if (const List* shown = castNode(ForeignScan, node->ss.ps.plan)->fdw_private)
      fill_rows(node, views()[linitial_int(shown)], scan);
  }
  MemoryContext caller = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);
  tuplestore_gettupleslot(scan->rows, true, false, scan->row);
  MemoryContextSwitchTo(caller);
  return scan->row;
}

void end_scan(ForeignScanState* node) {
  auto* scan = static_cast<Scan*>(node->fdw_state);
  if (scan->rows == nullptr) return;
  ExecClearTuple(scan->row);
  tuplestore_end(std::exchange(scan->rows, nullptr));
}

void restart_scan(ForeignScanState* node) {
  const auto* scan = static_cast<Scan*>(node->fdw_state);
  if (scan->group != nullptr && node->ss.ps.chgParam != nullptr) end_scan(node);
  if (scan->rows != nullptr) tuplestore_rescan(scan->rows);
}

}  // namespace

SQL_FUNCTION(itemsets_wrapper) {
  auto* routine = makeNode(FdwRoutine);
  routine->GetForeignRelSize = guess_size;
  routine->GetForeignPaths = add_only_path;
  routine->GetForeignPlan = make_plan;
  routine->BeginForeignScan = begin_scan;
  routine->IterateForeignScan = next_row;
  routine->ReScanForeignScan = restart_scan;
  routine->EndForeignScan = end_scan;
  PG_RETURN_POINTER(routine);
}

// The plan takes its place.
SQL_FUNCTION(itemsets_shows) { PG_RETURN_BOOL(false); }

// (options, catalog)
SQL_FUNCTION(itemsets_check_options) {
  const List* options = untransformRelOptions(PG_GETARG_DATUM(0));
  if (PG_GETARG_OID(1) == ForeignTableRelationId)
    Definition::of(options).check();
  else
    require(options == NIL, "only a stream's foreign table has options");
  PG_RETURN_VOID();
}

}  // namespace itemsets::stream
