#include "pg/name_reader.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/source/lines.hpp"

extern "C" {
#include <optimizer/optimizer.h>
#include <parser/parsetree.h>
#include <rewrite/rewriteHandler.h>
#include <utils/ruleutils.h>
}

namespace itemsets::stream {
namespace {

Node* column_named(const Query* query, const char* name) {
  for (TargetEntry* target : each<TargetEntry>(query->targetList))
    if (!target->resjunk && strcmp(target->resname, name) == 0) return as_node(target->expr);
  return nullptr;
}

bool is_constant(const Node* expression, NullableDatum value) {
  const auto* constant = reinterpret_cast<const Const*>(expression);
  return IsA(expression, Const) && constant->constisnull == value.isnull &&
         constant->constvalue == value.value;
}

void require_exact_text(const char* argument, Oid type) {
  constexpr std::array<Oid, 11> types = {INT2OID,    INT4OID,      INT8OID,        NUMERICOID,
                                         DATEOID,    TIMESTAMPOID, TIMESTAMPTZOID, TEXTOID,
                                         VARCHAROID, BPCHAROID,    UUIDOID};
  if (!std::ranges::contains(types, type))
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("%s: type %s is not supported", argument, format_type_be(type)),
            errhint("Cast it to an integer type, numeric, a date or timestamp, uuid or text."));
}

}  // namespace

List* Lines::key_variables() const { return list_concat_unique(NIL, pull_vars_of_level(as_node(basket), 0)); }

Query* view_query(Oid view) {
  Relation relation = relation_open(view, AccessShareLock);
  if (relation->rd_rel->relkind != RELKIND_VIEW) elog(ERROR, "relation %u is not a view", view);
  Query* query = copy_of(get_view_query(relation));
  relation_close(relation, NoLock);
  return query;
}

Oid only_source(const Query* query) {
  const List* from = query->jointree->fromlist;
  if (list_length(from) != 1 || !IsA(linitial(from), RangeTblRef) || query->hasAggs ||
      query->hasWindowFuncs || query->hasTargetSRFs || query->hasSubLinks)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("an expression must give one value from one row of the source"),
            errhint("Joins and subqueries belong in a view, given as the source."));
  return rt_fetch(linitial_node(RangeTblRef, from)->rtindex, query->rtable)->relid;
}

Lines lines_in(Query* query) {
  Lines lines = {only_source(query),
                 NIL,
                 column_named(query, "item"),
                 column_named(query, "utility"),
                 column_named(query, "order_by"),
                 column_named(query, "group_key"),
                 column_named(query, "kept")};
  while (Node* part = column_named(query, psprintf("basket_%d", list_length(lines.basket) + 1)))
    lines.basket = lappend(lines.basket, part);
  const std::array all = {as_node(lines.basket), lines.item,      lines.utility,
                          lines.order_by,        lines.group_key, lines.filter};
  if (std::ranges::contains(all, nullptr) || !OidIsValid(lines.source))
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("a stream's view of lines has been altered"));
  if (is_constant(lines.group_key, {0, true})) lines.group_key = nullptr;
  if (is_constant(lines.filter, {BoolGetDatum(true), false})) lines.filter = nullptr;
  check_order_by(lines.order_type());
  check_group_by(lines.group_type());
  return lines;
}

void check_order_by(Oid type) { require_exact_text("order_by", type); }

void check_group_by(Oid type) {
  if (type != BOOLOID && !type_is_enum(type)) require_exact_text("group_by", type);
}

std::string_view exact_text(Datum value, Oid type) {
  if (type == BOOLOID) return DatumGetBool(value) ? "true" : "false";
  return pg::NameReader(type, pg::NameRole::basket).text(value);
}

Datum from_exact_text(std::string_view text, Oid type) {
  return value_from(c_string(pg::text_datum(text)), type);
}

bool is_plain_equality(const Node* condition) {
  const auto* test = reinterpret_cast<const OpExpr*>(condition);
  return IsA(condition, OpExpr) && test->opno < FirstNormalObjectId &&
         get_mergejoin_opfamilies(test->opno) != NIL &&
         (!OidIsValid(test->inputcollid) || get_collation_isdeterministic(test->inputcollid));
}

const char* sql_of(const Node* expression, Oid relation) {
  Node* copy = copy_of(expression);
  for (Var* variable : each<Var>(pull_vars_of_level(copy, 0))) variable->varno = variable->varnosyn = 1;
  return deparse_expression(copy, deparse_context_for(get_rel_name(relation), relation), false, false);
}

}  // namespace itemsets::stream
