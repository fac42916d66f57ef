// Tells the SQL side what a view holds. Expressions are read back from it, so they follow renames.
#include <array>
#include <string_view>

#include "pg/boundary.hpp"
#include "pg/name_reader.hpp"
#include "pg/utility_reader.hpp"
#include "stream/identity.hpp"
#include "stream/origins.hpp"
#include "stream/source.hpp"

extern "C" {
#include <optimizer/optimizer.h>
#include <parser/parsetree.h>
#include <rewrite/rewriteManip.h>
#include <utils/ruleutils.h>
}

namespace itemsets::stream {
namespace {

// The text of an expression whose columns all belong to one relation, at `position` of its range table.
Datum deparse(Node* expression, int position, Oid relation) {
  expression = copy_of(expression);
  ChangeVarNodes(expression, position, 1, 0);
  List* context = deparse_context_for(get_rel_name(relation), relation);
  return CStringGetTextDatum(deparse_expression(expression, context, false, false));
}

Datum column_names(Oid table, const List* columns) {
  ArrayBuildState* names = initArrayResult(TEXTOID, CurrentMemoryContext, false);
  for (int i = 0; i < list_length(columns); ++i) {
    const char* name = get_attname(table, static_cast<AttrNumber>(list_nth_int(columns, i)), false);
    accumArrayResult(names, CStringGetTextDatum(name), false, TEXTOID, CurrentMemoryContext);
  }
  return makeArrayResult(names, CurrentMemoryContext);
}

// The place of the view's only relation in its range table.
int source_position(const Query* query) {
  const List* from = query->jointree->fromlist;
  if (list_length(from) != 1 || !IsA(linitial(from), RangeTblRef) || query->hasAggs ||
      query->hasWindowFuncs || query->hasTargetSRFs || query->hasSubLinks)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("an expression must give one value from one row of the source"),
            errhint("Joins and subqueries belong in a view, given as the source."));
  return linitial_node(RangeTblRef, from)->rtindex;
}

// `ROW(x) IS NULL` is how a view holds an expression of any type. Its parts are x, or x's fields.
List* probed_parts(Node* probe) {
  if (!IsA(probe, NullTest) || !IsA(castNode(NullTest, probe)->arg, RowExpr))
    ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("this is not an expression"));
  List* parts = castNode(RowExpr, castNode(NullTest, probe)->arg)->args;
  const bool is_row = list_length(parts) == 1 && IsA(linitial(parts), RowExpr);
  return is_row ? linitial_node(RowExpr, parts)->args : parts;
}

// order_by in terms of the table's columns, if an index on the table could serve it.
Node* order_on_table(const Source* source, Oid table) {
  Node* order = copy_of(view_expression(source->lines->query, "order_by"));
  if (order == nullptr || contain_mutable_functions(order)) return nullptr;
  for (Var* variable : Each<Var>(pull_vars_of_level(order, 0))) {
    const Origin* found = nullptr;
    for (const Origin* origin : Each<Origin>(trace_origins(as_node(variable), source->lines)))
      if (origin->mention->relid == table) found = origin;
    if (found == nullptr) return nullptr;
    variable->varno = 1;
    variable->varnosyn = 1;
    variable->varattno = variable->varattnosyn = found->column;
  }
  return order;
}

}  // namespace

// (view) -> name, source, expression, type, collation. A column "probe" gives a row for each of its parts,
// and each column that the basket key is made of gives a row named "key".
SQL_FUNCTION(itemsets_view_columns) {
  require_engine(fcinfo);
  Query* query = view_query(PG_GETARG_OID(0));
  const int position = source_position(query);
  const Oid source = static_cast<RangeTblEntry*>(list_nth(query->rtable, position - 1))->relid;
  const ReturnSetInfo* rows = begin_rows(fcinfo);
  const auto put = [&](const char* name, const List* expressions) {
    for (Node* expression : Each<Node>(expressions)) {
      std::array values = {
          CStringGetTextDatum(name), ObjectIdGetDatum(source), deparse(expression, position, source),
          ObjectIdGetDatum(getBaseType(exprType(expression))), ObjectIdGetDatum(exprCollation(expression))};
      std::array<bool, 5> nulls = {};
      tuplestore_putvalues(rows->setResult, rows->setDesc, values.data(), nulls.data());
    }
  };
  for (TargetEntry* target : Each<TargetEntry>(query->targetList)) {
    if (target->resjunk) continue;
    const bool is_probe = strcmp(target->resname, "probe") == 0;
    put(target->resname, is_probe ? probed_parts(as_node(target->expr)) : lappend(NIL, target->expr));
  }
  put("key", key_variables(query));
  return 0;
}

// (argument, type). Refuses the types that collect() would, which looks only once it has a row.
SQL_FUNCTION(itemsets_check_type) {
  const std::string_view argument = TextDatumGetCString(PG_GETARG_DATUM(0));
  const Oid type = PG_GETARG_OID(1);
  pg::guard([&] {
    if (argument == "basket") static_cast<void>(pg::NameReader(type, pg::NameRole::basket));
    if (argument == "item") static_cast<void>(pg::NameReader(type, pg::NameRole::item));
    if (argument == "utility") static_cast<void>(pg::UtilityReader(type));
  });
  PG_RETURN_VOID();
}

// (view, owner, whether to refuse what cannot be followed) -> table, key columns, read columns, order_by.
SQL_FUNCTION(itemsets_source_tables) {
  require_engine(fcinfo);
  const Source* source = analyse_source(PG_GETARG_OID(0), PG_GETARG_OID(1));
  if (source->refusal != nullptr && PG_GETARG_BOOL(2))
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("a stream cannot follow this: %s", source->refusal));
  const ReturnSetInfo* rows = begin_rows(fcinfo);
  for (const SourceTable* table : Each<SourceTable>(source->tables)) {
    Node* order = order_on_table(source, table->id);
    std::array values = {ObjectIdGetDatum(table->id), column_names(table->id, table->key_columns),
                         column_names(table->id, table->read_columns),
                         order == nullptr ? Datum{0} : deparse(order, 1, table->id)};
    std::array nulls = {false, false, false, order == nullptr};
    tuplestore_putvalues(rows->setResult, rows->setDesc, values.data(), nulls.data());
  }
  return 0;
}

}  // namespace itemsets::stream
