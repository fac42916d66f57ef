#include <optional>

#include "stream/source/origins.hpp"

extern "C" {
#include <parser/parsetree.h>
}

namespace itemsets::stream {
namespace {

bool is_integer(Oid type) { return type == INT2OID || type == INT4OID || type == INT8OID; }

// Casts after which a value has the same text.
Node* without_casts(Node* node) {
  if (IsA(node, RelabelType)) return without_casts(as_node(castNode(RelabelType, node)->arg));
  if (IsA(node, CoerceViaIO) && exprType(node) == TEXTOID) {
    Node* argument = as_node(castNode(CoerceViaIO, node)->arg);
    if (is_integer(exprType(argument)) || exprType(argument) == UUIDOID) return without_casts(argument);
  }
  if (IsA(node, FuncExpr)) {
    const auto* call = castNode(FuncExpr, node);
    const bool is_cast = call->funcformat == COERCE_IMPLICIT_CAST || call->funcformat == COERCE_EXPLICIT_CAST;
    if (is_cast && list_length(call->args) == 1 && is_integer(call->funcresulttype)) {
      auto* argument = static_cast<Node*>(linitial(call->args));
      if (is_integer(exprType(argument))) return without_casts(argument);
    }
  }
  return node;
}

QueryScope* enclosing(QueryScope* scope, Index levels) {
  for (; levels > 0; --levels) scope = scope->outer;
  return scope;
}

List* trace_output(Query* query, AttrNumber column, QueryScope* outer) {
  QueryScope scope = {query, outer};
  if (query->setOperations == nullptr)
    return trace_origins(as_node(get_tle_by_resno(query->targetList, column)->expr), &scope);
  List* origins = NIL;
  for (RangeTblEntry* branch : each<RangeTblEntry>(query->rtable)) {
    if (branch->rtekind != RTE_SUBQUERY) continue;
    List* of_branch = trace_output(branch->subquery, column, &scope);
    if (of_branch == NIL) return NIL;
    origins = list_concat(origins, of_branch);
  }
  return origins;
}

List* trace_common_table(const RangeTblEntry* mention, AttrNumber column, QueryScope* scope) {
  QueryScope* home = enclosing(scope, mention->ctelevelsup);
  for (CommonTableExpr* table : each<CommonTableExpr>(home->query->cteList)) {
    // Two references would share one mention of each table, yet may meet different conditions.
    if (strcmp(table->ctename, mention->ctename) == 0 && !table->cterecursive && table->cterefcount == 1)
      return trace_output(castNode(Query, table->ctequery), column, home);
  }
  return NIL;
}

const Origin* find_origin(const List* origins, const RangeTblEntry* mention, AttrNumber column) {
  for (const Origin* origin : each<Origin>(origins))
    if (origin->mention == mention && origin->column == column) return origin;
  return nullptr;
}

bool contains_all(const List* origins, const List* wanted) {
  for (const Origin* origin : each<Origin>(wanted))
    if (find_origin(origins, origin->mention, origin->column) == nullptr) return false;
  return wanted != NIL;
}

// Every column that the equalities make equal to the variable.
List* equal_columns(Var* variable, const Analysis* source) {
  const List* key = trace_origins(as_node(variable), source->top);
  List* equal = list_copy(key);
  for (int count = 0; count != list_length(equal);) {
    count = list_length(equal);
    for (const Equality* equality : each<Equality>(source->equalities)) {
      const List* known = trace_origins(equality->known, equality->scope);
      const List* tied = trace_origins(equality->tied, equality->scope);
      if (contains_all(equality->needs_key ? key : equal, known) && !contains_all(equal, tied))
        equal = list_concat(equal, tied);
    }
  }
  return equal;
}

// A column that is among `equal` wherever the table is mentioned.
std::optional<AttrNumber> column_among(const SourceTable* table, const List* equal) {
  for (const Origin* candidate : each<Origin>(equal)) {
    bool everywhere = true;
    for (const RangeTblEntry* mention : each<RangeTblEntry>(table->mentions))
      everywhere = everywhere && find_origin(equal, mention, candidate->column) != nullptr;
    if (everywhere) return candidate->column;
  }
  return std::nullopt;
}

}  // namespace

List* trace_origins(Node* expression, QueryScope* scope) {
  check_stack_depth();
  if (expression == nullptr) return NIL;
  expression = without_casts(expression);
  if (!IsA(expression, Var) || castNode(Var, expression)->varattno <= 0) return NIL;
  const auto* variable = castNode(Var, expression);
  const AttrNumber column = variable->varattno;
  scope = enclosing(scope, variable->varlevelsup);
  auto* mention = static_cast<RangeTblEntry*>(list_nth(scope->query->rtable, variable->varno - 1));
  switch (mention->rtekind) {
    case RTE_RELATION: {
      auto* origin = allocate<Origin>();
      *origin = {mention, column};
      return lappend(NIL, origin);
    }
    case RTE_SUBQUERY:
      return trace_output(mention->subquery, column, scope);
    case RTE_CTE:
      return trace_common_table(mention, column, scope);
    case RTE_JOIN:
      return trace_origins(static_cast<Node*>(list_nth(mention->joinaliasvars, column - 1)), scope);
#if PG_VERSION_NUM >= 180000
    case RTE_GROUP:
      return trace_origins(static_cast<Node*>(list_nth(mention->groupexprs, column - 1)), scope);
#endif
    default:
      return NIL;
  }
}

void find_key_columns(Analysis* source, const List* variables) {
  for (Var* variable : each<Var>(variables)) {
    const List* equal = equal_columns(variable, source);
    for (SourceTable* table : each<SourceTable>(source->tables))
      if (const auto column = column_among(table, equal))
        table->key_columns = list_append_unique_int(table->key_columns, *column);
  }
  // Part of a key names no basket.
  for (SourceTable* table : each<SourceTable>(source->tables))
    if (list_length(table->key_columns) != list_length(variables)) table->key_columns = NIL;
}

}  // namespace itemsets::stream
