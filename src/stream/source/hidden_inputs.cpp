#include "stream/source/hidden_inputs.hpp"

#include <utility>

#include "stream/source/purity.hpp"

extern "C" {
#include <catalog/pg_language.h>
#include <commands/proclang.h>
#include <nodes/makefuncs.h>
#include <optimizer/optimizer.h>
#include <optimizer/planner.h>
#include <parser/parse_coerce.h>
#include <plpgsql.h>
#include <utils/plancache.h>
}

namespace itemsets::stream {
namespace {

struct Watched {
  const char* sql;
  HiddenInputs* inputs;
  bool may_cast_unseen = false;                 // a PL/pgSQL function has a variable or a result for a time
  const PLpgSQL_function* last_seen = nullptr;  // if its arguments do not matter
};

constexpr const char* clock_in_text = "text that is read as a date or a time has a word such as \"now\"";

Watched* watched = nullptr;
planner_hook_type next_planner = nullptr;
needs_fmgr_hook_type next_needs_hook = nullptr;

using Operand = Node**;

// Calls visit(operand) for each that is written out.
template <class Visit>
void for_each_argument(const List* arguments, const Visit& visit) {
  for (int at = 0; at < list_length(arguments); ++at) {
    auto* argument = reinterpret_cast<Operand>(&arguments->elements[at].ptr_value);
    visit(IsA(*argument, NamedArgExpr) ? reinterpret_cast<Operand>(&castNode(NamedArgExpr, *argument)->arg)
                                       : argument);
  }
}

void find_clock(Datum value, Oid type) {
  if (has_clock_word(text_from(value, type))) watched->inputs->found = clock_in_text;
}

void pass_through_finder(Operand text) {
  const Oid finder = own_function("_find_clock");
  // A node may be reached twice, and must stay equal to its copies.
  if (!IsA(*text, FuncExpr) || castNode(FuncExpr, *text)->funcid != finder)
    *text = as_node(makeFuncExpr(finder, exprType(*text), lappend(NIL, *text), exprCollation(*text),
                                 InvalidOid, COERCE_EXPLICIT_CALL));
}

// A call that is changed would no longer match the index.
bool is_indexed(Oid function) {
  bool found = false;
  scan_uses_of(ProcedureRelationId, function,
               [&](const FormData_pg_depend* use) { found |= use->classid == RelationRelationId; });
  return found;
}

bool shows_its_body(Oid function) {
  const Oid language = GetSysCacheOid1(PROCOID, Anum_pg_proc_prolang, ObjectIdGetDatum(function));
  return language == SQLlanguageId || language == get_language_oid("plpgsql", true);
}

// Of a function that gives times. PostgreSQL's own read them from JSON, and a user's from text.
void watch_arguments(Node* node) {
  if (!IsA(node, FuncExpr)) return;
  const FuncExpr* call = castNode(FuncExpr, node);
  const bool is_users = call->funcid >= FirstNormalObjectId;
  if (is_users && (shows_its_body(call->funcid) || is_indexed(call->funcid))) return;
  for_each_argument(call->args, [&](Operand argument) {
    const Oid type = base_type_of(*argument);
    if (is_users ? TypeCategory(type) == TYPCATEGORY_STRING : type == JSONOID || type == JSONBOID)
      pass_through_finder(argument);
  });
}

// Has each text that this node may read as a date or a time pass through itemsets._find_clock.
void watch_texts(Node* node) {
  const auto any_holds_a_time = [](const List* types) {
    return std::ranges::any_of(each_oid(types), holds_a_time);
  };
  if (IsA(node, CoerceViaIO) && holds_a_time(exprType(node)))
    pass_through_finder(reinterpret_cast<Operand>(&castNode(CoerceViaIO, node)->arg));
  if (IsA(node, FuncExpr) && exprType(node) != RECORDOID && holds_a_time(exprType(node)))
    watch_arguments(node);
  if (IsA(node, RangeTblFunction) && any_holds_a_time(castNode(RangeTblFunction, node)->funccoltypes))
    watch_arguments(castNode(RangeTblFunction, node)->funcexpr);
  if (IsA(node, TableFunc) && exprType(castNode(TableFunc, node)->docexpr) == XMLOID &&
      any_holds_a_time(castNode(TableFunc, node)->coltypes))
    pass_through_finder(&castNode(TableFunc, node)->docexpr);
#if PG_VERSION_NUM >= 170000
  if (IsA(node, JsonExpr) && holds_a_time(exprType(node)))
    pass_through_finder(&castNode(JsonExpr, node)->formatted_expr);
#endif
}

// PL/pgSQL casts the results of a statement by itself, to the types of its variables.
void watch_results(Query* query) {
  if (query->setOperations != nullptr) {
    for (const RangeTblEntry* part : each<RangeTblEntry>(query->rtable))
      if (part->rtekind == RTE_SUBQUERY) watch_results(part->subquery);
    return;
  }
  for (TargetEntry* result : each<TargetEntry>(list_copy(query->targetList))) {
    auto* value = reinterpret_cast<Operand>(&result->expr);
    if (result->resjunk || get_typbyval(exprType(*value))) continue;
    // Rows are still sorted and grouped by the value itself.
    if (result->ressortgroupref != 0) {
      TargetEntry* key = makeTargetEntry(result->expr, list_length(query->targetList) + 1, nullptr, true);
      key->ressortgroupref = std::exchange(result->ressortgroupref, 0);
      query->targetList = lappend(query->targetList, copy_of(key));
    }
    const int32 modifier = exprTypmod(*value);
    pass_through_finder(value);
    *value = relabel_to_typmod(*value, modifier);
  }
}

void enter_function(PLpgSQL_execstate* state, PLpgSQL_function* function);

PLpgSQL_plugin plugin = [] {
  PLpgSQL_plugin hooks = {};
  hooks.func_beg = enter_function;
  return hooks;
}();

// RETURN casts an argument without any statement.
void enter_function(PLpgSQL_execstate* state, PLpgSQL_function* function) {
  if (function == watched->last_seen) return;
  const bool gives_time = holds_a_time(function->fn_rettype);
  if (!gives_time) watched->last_seen = function;
  for (PLpgSQL_datum* variable : std::span(state->datums, state->ndatums)) {
    if (variable->dtype != PLPGSQL_DTYPE_VAR && variable->dtype != PLPGSQL_DTYPE_REC) continue;
    Oid type = InvalidOid;
    int32 modifier = 0;
    NullableDatum held = {};
    plugin.eval_datum(state, variable, &type, &modifier, &held.value, &held.isnull);
    // A row type that was made again is looked up only when the variable is used.
    watched->may_cast_unseen = watched->may_cast_unseen || gives_time ||
                               !SearchSysCacheExists1(TYPEOID, ObjectIdGetDatum(type)) || holds_a_time(type);
    if (gives_time && !held.isnull && !get_typbyval(type)) find_clock(held.value, type);
  }
}

// The planner is yet to add the default arguments, also of what an inlined function calls.
template <class Call>
bool has_varying_default(const Call* call, Oid function) {
  if (function < FirstNormalObjectId) return false;
  Call* bare = copy_of(call);
  for_each_argument(bare->args, [](Operand given) {
    *given = as_node(makeVar(1, 1, exprType(*given), exprTypmod(*given), exprCollation(*given), 0));
  });
  return reads_beyond_arguments(eval_const_expressions(nullptr, as_node(bare)), nullptr);
}

// The parser has already made a time of it.
bool was_clock_word(const Const* constant, std::string_view sql) {
  if (constant->location < 0 || std::cmp_greater_equal(constant->location, sql.size())) return false;
  const std::string_view rest = sql.substr(constant->location);
  constexpr size_t longest_opening = 2;  // E' or $$
  return holds_a_time(constant->consttype) &&
         has_clock_word(rest.substr(0, rest.find_first_of("'$", longest_opening)));
}

bool watch_node(Node* node, std::string_view* sql) {
  if (node == nullptr) return false;
  if (IsA(node, Query)) return query_tree_walker(castNode(Query, node), as_walker(watch_node), sql, 0);
  expression_tree_walker(node, as_walker(watch_node), sql);
  if (IsA(node, Const) && was_clock_word(castNode(Const, node), *sql)) watched->inputs->found = clock_in_text;
  if ((IsA(node, FuncExpr) &&
       has_varying_default(castNode(FuncExpr, node), castNode(FuncExpr, node)->funcid)) ||
      (IsA(node, OpExpr) && has_varying_default(castNode(OpExpr, node), castNode(OpExpr, node)->opfuncid)))
    watched->inputs->found = "the default of a function's argument can change while the rows do not";
  watch_texts(node);
  return false;
}

// Each statement and expression of a function's body is planned before it runs.
PlannedStmt* plan_watched(Query* query, const char* sql, int options, ParamListInfo parameters) {
  if (watched != nullptr && watched->inputs->found == nullptr) {
    const bool is_in_function = watched->inputs->may_be_in_functions && sql != watched->sql;
    if (is_in_function && reads_beyond_arguments(as_node(query), nullptr))
      watched->inputs->found = "a function that is marked IMMUTABLE depends on more than its arguments";
    std::string_view body = is_in_function && sql != nullptr ? sql : "";
    watch_node(as_node(query), &body);
    if (is_in_function && watched->may_cast_unseen && query->commandType == CMD_SELECT) watch_results(query);
  }
  return (next_planner != nullptr ? next_planner : standard_planner)(query, sql, options, parameters);
}

// The planner inlines no function that a hook asks for, and so plans its body apart. One that is IMMUTABLE
// and gives one value is inlined only if its body looks immutable, as the constant 'today' does.
bool keeps_apart(Oid id) {
  if (next_needs_hook != nullptr && next_needs_hook(id)) return true;
  if (watched == nullptr || id < FirstNormalObjectId) return false;
  HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(id));
  if (!HeapTupleIsValid(row)) return false;
  const auto* function = form_of<FormData_pg_proc>(row);
  bool is_null = false;
  const bool may_hide =
      function->prolang == SQLlanguageId &&
      (function->proretset || function->provolatile != PROVOLATILE_IMMUTABLE ||
       has_clock_word(c_string(SysCacheGetAttr(PROCOID, row, Anum_pg_proc_prosrc, &is_null))));
  ReleaseSysCache(row);
  return may_hide;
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
  void** plugin_slot = find_rendezvous_variable("PLpgSQL_plugin");
  void* other_plugin = std::exchange(*plugin_slot, &plugin);
  PG_TRY();
  {
    run();
  }
  PG_FINALLY();
  {
    watched = outer;
    *plugin_slot = other_plugin;
  }
  PG_END_TRY();
}

// Returns its argument.
SQL_FUNCTION(itemsets_find_clock) {
  if (watched != nullptr) find_clock(PG_GETARG_DATUM(0), get_fn_expr_argtype(fcinfo->flinfo, 0));
  return PG_GETARG_DATUM(0);
}

}  // namespace itemsets::stream
