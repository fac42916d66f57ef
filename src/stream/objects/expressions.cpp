#include "stream/objects/expressions.hpp"

#include "pg/name_reader.hpp"
#include "pg/utility_reader.hpp"
#include "stream/identity.hpp"

extern "C" {
#include <nodes/makefuncs.h>
#include <parser/analyze.h>
#include <parser/parse_coerce.h>
#include <parser/parser.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

constexpr int most_key_parts = 32;
constexpr const char* unnest_hint =
    "Make a row of each element in a view, as in SELECT ... FROM orders, unnest(cart) AS item, and give that "
    "as the source.";

Query* parse_over(const char* text, Oid source) {
  // This reads a SELECT without its first word.
  auto* statement = linitial_node(RawStmt, raw_parser(text, RAW_PARSE_PLPGSQL_EXPR));
  auto* bare = makeNode(SelectStmt);
  bare->targetList = castNode(SelectStmt, statement->stmt)->targetList;
  if (!equal(bare, statement->stmt) ||
      std::ranges::any_of(each<ResTarget>(bare->targetList), &ResTarget::name))
    ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR), errmsg("this is not an expression"));
  bare->fromClause =
      lappend(NIL, makeRangeVar(get_namespace_name(get_rel_namespace(source)), get_rel_name(source), -1));
  statement->stmt = as_node(bare);
  return parse_analyze_fixedparams(statement, text, nullptr, 0, nullptr);
}

// Refuses the types that collect() would, which looks only once it has a row.
void check_part(Argument argument, const Node* part) {
  const Oid type = base_type_of(part);
  require(!OidIsValid(exprCollation(part)) || get_collation_isdeterministic(exprCollation(part)),
          "it has a nondeterministic collation", "Add COLLATE \"default\".");
  require(argument != arg::filter || type == BOOLOID,
          psprintf("it must be boolean, not %s", format_type_be(type)));
  require(argument != arg::item || !type_is_array(type),
          "it is an array, and a stream needs a row for each item", unnest_hint);
  pg::guard([&] {
    if (argument == arg::basket) static_cast<void>(pg::NameReader(type, pg::NameRole::basket));
    if (argument == arg::item) static_cast<void>(pg::NameReader(type, pg::NameRole::item));
    if (argument == arg::utility) static_cast<void>(pg::UtilityReader(type));
  });
}

// SQL cannot give the schema of the operator in these, so a view or a dump of them would get PostgreSQL's
// own.
bool hides_own_operator(Node* node, void* context) {
  if (node == nullptr) return false;
  const auto is_users = [](Node* test) {
    return reinterpret_cast<OpExpr*>(test)->opno >= FirstNormalObjectId;
  };
  if ((IsA(node, DistinctExpr) || IsA(node, NullIfExpr)) && is_users(node)) return true;
  if (IsA(node, CaseExpr) && castNode(CaseExpr, node)->arg != nullptr)
    for (CaseWhen* branch : each<CaseWhen>(castNode(CaseExpr, node)->args))
      if (IsA(branch->expr, OpExpr) && is_users(as_node(branch->expr))) return true;
  return expression_tree_walker(node, as_walker(hides_own_operator), context);
}

// A group of several parts is the text of their row, in which equal numbers must look alike.
const char* row_as_text(const List* parts, Oid source) {
  const char* fields = nullptr;
  for (const Node* part : each<Node>(parts)) {
    check_group_by(base_type_of(part));
    const char* sql = sql_of(part, source);
    fields = joined(fields, base_type_of(part) == NUMERICOID ? psprintf("trim_scale(%s)", sql) : sql);
  }
  return psprintf("ROW(%s)::text", fields);
}

// A ROW has a part for each field.
List* checked_parts(Argument argument, const char* text, Oid source) {
  Query* query = parse_over(text, source);
  require(!query->hasTargetSRFs, "it must give one value from each row of the source", unnest_hint);
  only_source(query);
  List* parts = NIL;
  for (const TargetEntry* target : each<TargetEntry>(query->targetList)) parts = lappend(parts, target->expr);
  if (list_length(parts) == 1 && IsA(linitial(parts), RowExpr)) parts = linitial_node(RowExpr, parts)->args;
  const bool may_be_row = argument == arg::basket || argument == arg::group_by;
  require(parts != NIL && list_length(parts) <= (may_be_row ? most_key_parts : 1),
          "it must be one expression");
  if (const char* refusal = analyse_query(copy_of(query), GetUserId())->dependencies.refusal)
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("a stream cannot follow this: %s", refusal));
  require(!hides_own_operator(as_node(parts), nullptr),
          "IS DISTINCT FROM, NULLIF and CASE x WHEN cannot be stored for a type with an equality of its own",
          "Write the comparison with \"=\".");
  List* typed = NIL;
  for (Node* part : each<Node>(parts)) {
    if (exprType(part) == UNKNOWNOID) part = coerce_to_common_type(nullptr, part, TEXTOID, "ROW");
    check_part(argument, part);
    typed = lappend(typed, part);
  }
  return typed;
}

// NIL if it was not given.
List* parse_argument(const Definition& definition, Argument argument, Oid schema) {
  if (!definition.has(argument)) return NIL;
  const Oid source = relation_named(definition.text(arg::source));
  const int settings_level = NewGUCNestLevel();
  use_locale(definition, false);
  use_setting("search_path", search_path_of(definition, schema));
  MemoryContext memory = CurrentMemoryContext;
  List* parts = NIL;
  PG_TRY();
  {
    parts = checked_parts(argument, argument == arg::source ? "1" : definition.text(argument), source);
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(memory);
    ErrorData* error = CopyErrorData();
    FlushErrorState();
    error->message = psprintf("%s: %s", info_of(argument).name, error->message);
    error->cursorpos = 0;
    ReThrowError(error);
  }
  PG_END_TRY();
  AtEOXact_GUC(false, settings_level);
  if (argument != arg::group_by || list_length(parts) == 1) return parts;
  Definition as_text = definition;
  as_text.set(argument, row_as_text(parts, source));
  return parse_argument(as_text, argument, schema);
}

const char* key_sql(const List* parts, Oid source) {
  const char* list = nullptr;
  for (const Node* part : each<Node>(parts)) list = joined(list, sql_of(part, source));
  return list_length(parts) > 1 ? psprintf("ROW(%s)", list) : list;
}

const char* key_column_name(const SourceTable* table, int place) {
  return get_attname(table->id, list_nth_int(table->key_columns, place), false);
}

}  // namespace

Oid relation_named(const char* name) { return DatumGetObjectId(value_from(name, REGCLASSOID)); }

Lines parse_lines(const Definition& definition, Oid schema) {
  const Oid source = relation_named(definition.text(arg::source));
  if (pg_class_aclcheck(source, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("source: SELECT on %s is needed", qualified_name(source)));
  if (get_rel_persistence(source) == RELPERSISTENCE_TEMP)
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("source: a stream cannot follow a temporary table or view"));
  const auto parse = [&](Argument argument) {
    const List* parts = parse_argument(definition, argument, schema);
    return parts == NIL ? nullptr : each<Node>(parts)[0];
  };
  parse(arg::source);
  const Lines lines = {source,
                       parse_argument(definition, arg::basket, schema),
                       parse(arg::item),
                       parse(arg::utility),
                       parse(arg::order_by),
                       parse(arg::group_by),
                       parse(arg::filter)};
  check_order_by(lines.order_type());
  check_group_by(lines.group_type());
  definition.check_order_type(lines.order_type());
  return lines;
}

const char* respelled(const Definition& definition, Argument argument, Oid schema) {
  return key_sql(parse_argument(definition, argument, schema), relation_named(definition.text(arg::source)));
}

Definition spelled_out(Definition definition, const Lines& lines) {
  definition.set(arg::source, qualified_name(lines.source));
  definition.set(arg::basket, key_sql(lines.basket, lines.source));
  for (const auto& [argument, expression] : {std::pair(arg::item, lines.item),
                                             {arg::utility, lines.utility},
                                             {arg::order_by, lines.order_by},
                                             {arg::group_by, lines.group_key},
                                             {arg::filter, lines.filter}})
    definition.set(argument, expression == nullptr ? nullptr : sql_of(expression, lines.source));
  return definition;
}

Definition as_it_stands(const Stream& stream) {
  if (stream.is_suspended()) return stream.definition;
  Definition definition = spelled_out(stream.definition, lines_of(stream.lines_view()));
  if (const std::optional<Oid> labels = stream.linked(labels_link))
    definition.set(arg::item_labels, qualified_name(*labels));
  return definition;
}

// The last column makes DROP EXTENSION take the view.
const char* lines_query(const Lines& lines) {
  const auto sql = [&](const Node* expression, const char* otherwise = nullptr) {
    return expression == nullptr ? otherwise : sql_of(expression, lines.source);
  };
  const char* basket = nullptr;
  for (int part = 0; part < list_length(lines.basket); ++part)
    basket = joined(basket, psprintf("%s AS basket_%d", sql(each<Node>(lines.basket)[part]), part + 1));
  return psprintf(
      "SELECT %s, %s AS item, %s AS utility, %s AS order_by, %s AS group_key, %s AS kept,"
      " NULL::itemsets.baskets IS NULL AS in_extension FROM %s",
      basket, sql(lines.item), sql(lines.utility), sql(lines.order_by), sql(lines.group_key, "NULL::text"),
      sql(lines.filter, "true"), qualified_name(lines.source));
}

void check_basket_columns(const Definition& definition, const Lines& lines, const Analysis* source) {
  List* spellings = NIL;
  ArrayBuildState* all = initArrayResult(TEXTOID, CurrentMemoryContext, false);
  for (const SourceTable* table : each<SourceTable>(source->tables)) {
    for (int place = 0; place < list_length(table->key_columns); ++place) {
      const char* column = quote_identifier(key_column_name(table, place));
      const char* name = joined(quote_identifier(get_rel_name(table->id)), column, ".");
      spellings =
          lappend(lappend(spellings, pstrdup(name)), psprintf("%s.%s", qualified_name(table->id), column));
      accumArrayResult(all, CStringGetTextDatum(name), false, TEXTOID, nullptr);
    }
  }
  require(definition.has(arg::basket_columns) || get_rel_relkind(lines.source) != RELKIND_VIEW,
          "basket_columns must be given for a view",
          psprintf("Here that is basket_columns => %s.",
                   quote_literal_cstr(text_from(makeArrayResult(all, CurrentMemoryContext), TEXTARRAYOID))));
  if (!definition.has(arg::basket_columns)) return;
  const auto identifiers = [](Datum name) {
    return text_from(DirectFunctionCall2(parse_ident, name, BoolGetDatum(true)), TEXTARRAYOID);
  };
  ArrayIterator listed =
      array_create_iterator(DatumGetArrayTypeP(definition.value(arg::basket_columns).value), 0, nullptr);
  for (NullableDatum named; array_iterate(listed, &named.value, &named.isnull);) {
    require(std::ranges::any_of(each<char>(spellings),
                                [&](const char* known) {
                                  return strcmp(identifiers(CStringGetTextDatum(known)),
                                                identifiers(named.value)) == 0;
                                }),
            psprintf("basket_columns: %s is not a column that the source ties to the basket key",
                     c_string(named.value)),
            "Name, as table.column, the columns that the view shows as the key or joins to it with \"=\". "
            "A table that is left out is still followed: each change to it re-reads the window.");
  }
}

}  // namespace itemsets::stream
