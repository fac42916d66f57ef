#include "stream/source/hidden_inputs.hpp"

#include <utility>

#include "stream/source/purity.hpp"

extern "C" {
#include <catalog/pg_language.h>
#include <nodes/makefuncs.h>
#include <optimizer/planner.h>
#include <utils/plancache.h>
}

namespace itemsets::stream {
namespace {

struct Watched {
  const char* sql;
  HiddenInputs* inputs;
};

Watched* watched = nullptr;
planner_hook_type next_planner = nullptr;
needs_fmgr_hook_type next_needs_hook = nullptr;

Node** json_argument(Node* call) {
  if (!IsA(call, FuncExpr) || castNode(FuncExpr, call)->funcid >= FirstNormalObjectId) return nullptr;
  const List* arguments = castNode(FuncExpr, call)->args;
  for (int at = 0; at < list_length(arguments); ++at) {
    auto** argument = reinterpret_cast<Node**>(&arguments->elements[at].ptr_value);
    if (IsA(*argument, NamedArgExpr))
      argument = reinterpret_cast<Node**>(&castNode(NamedArgExpr, *argument)->arg);
    if (exprType(*argument) == JSONOID || exprType(*argument) == JSONBOID) return argument;
  }
  return nullptr;
}

// The operand whose text this node may read as a date or a time, or nullptr.
Node** text_of_a_time(Node* node) {
  const auto any_holds_a_time = [](const List* types) {
    return std::ranges::any_of(each_oid(types), holds_a_time);
  };
  if (IsA(node, CoerceViaIO) && holds_a_time(exprType(node)))
    return reinterpret_cast<Node**>(&castNode(CoerceViaIO, node)->arg);
  if (IsA(node, FuncExpr) && exprType(node) != RECORDOID && holds_a_time(exprType(node)))
    return json_argument(node);
  if (IsA(node, RangeTblFunction) && any_holds_a_time(castNode(RangeTblFunction, node)->funccoltypes))
    return json_argument(castNode(RangeTblFunction, node)->funcexpr);
  if (IsA(node, TableFunc) && exprType(castNode(TableFunc, node)->docexpr) == XMLOID &&
      any_holds_a_time(castNode(TableFunc, node)->coltypes))
    return &castNode(TableFunc, node)->docexpr;
#if PG_VERSION_NUM >= 170000
  if (IsA(node, JsonExpr) && holds_a_time(exprType(node))) return &castNode(JsonExpr, node)->formatted_expr;
#endif
  return nullptr;
}

// Passes each such operand through itemsets._find_clock.
bool add_clock_finders(Node* node, void* context) {
  if (node == nullptr) return false;
  if (IsA(node, Query))
    return query_tree_walker(castNode(Query, node), as_walker(add_clock_finders), context, 0);
  expression_tree_walker(node, as_walker(add_clock_finders), context);
  Node** text = text_of_a_time(node);
  if (text == nullptr) return false;
  const Oid finder = own_function("_find_clock");
  // A node may be reached twice, and must stay equal to its copies.
  if (!IsA(*text, FuncExpr) || castNode(FuncExpr, *text)->funcid != finder)
    *text = as_node(makeFuncExpr(finder, exprType(*text), lappend(NIL, *text), exprCollation(*text),
                                 InvalidOid, COERCE_EXPLICIT_CALL));
  return false;
}

// Each statement and expression of a function's body is planned before it runs.
PlannedStmt* plan_watched(Query* query, const char* sql, int options, ParamListInfo parameters) {
  if (watched != nullptr) {
    if (watched->inputs->may_be_in_functions && watched->inputs->found == nullptr && sql != watched->sql &&
        reads_beyond_arguments(as_node(query), nullptr))
      watched->inputs->found = "a function that is marked IMMUTABLE depends on more than its arguments";
    add_clock_finders(as_node(query), nullptr);
  }
  return (next_planner != nullptr ? next_planner : standard_planner)(query, sql, options, parameters);
}

// The planner inlines no function that a hook asks for, and so plans its body apart. One that is IMMUTABLE
// and gives one value is inlined only if its body is immutable too.
bool keeps_apart(Oid id) {
  if (next_needs_hook != nullptr && next_needs_hook(id)) return true;
  return watched != nullptr && id >= FirstNormalObjectId &&
         GetSysCacheOid1(PROCOID, Anum_pg_proc_prolang, ObjectIdGetDatum(id)) == SQLlanguageId &&
         (get_func_retset(id) || func_volatile(id) != PROVOLATILE_IMMUTABLE);
}

}  // namespace

void watch_hidden_inputs(const char* sql, HiddenInputs* inputs, const std::function<void()>& run) {
  static bool is_hooked = false;
  if (!std::exchange(is_hooked, true)) {
    next_planner = std::exchange(planner_hook, plan_watched);
    next_needs_hook = std::exchange(needs_fmgr_hook, keeps_apart);
  }
  Watched own = {sql, inputs};
  // A plan that the session has kept would not pass the planner again.
  if (inputs->may_be_in_functions) ResetPlanCache();
  Watched* outer = std::exchange(watched, &own);
  PG_TRY();
  {
    run();
  }
  PG_FINALLY();
  {
    watched = outer;
  }
  PG_END_TRY();
}

// Returns its argument.
SQL_FUNCTION(itemsets_find_clock) {
  if (watched != nullptr && has_clock_word(PG_GETARG_DATUM(0), get_fn_expr_argtype(fcinfo->flinfo, 0)))
    watched->inputs->found = "text that is read as a date or a time has a word such as \"now\"";
  return PG_GETARG_DATUM(0);
}

}  // namespace itemsets::stream
