#include <algorithm>
#include <array>
#include <string_view>

#include "stream/origins.hpp"
#include "stream/source.hpp"

extern "C" {
#include <catalog/catalog.h>
#include <catalog/pg_enum.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_language.h>
#include <common/hashfn.h>
#include <nodes/makefuncs.h>
#include <optimizer/optimizer.h>
#include <parser/parse_relation.h>
#include <parser/parser.h>
#include <rewrite/rewriteHandler.h>
#include <rewrite/rewriteManip.h>
#include <utils/catcache.h>
#include <utils/rls.h>
}

namespace itemsets::stream {
namespace {

struct Walk {
  Source* source;
  Scope* scope;
  Oid owner;   // of the stream
  Oid reader;  // whose rights apply in this scope
  bool calls_user_function;
};

void refuse(Walk* walk, const char* reason) {
  if (walk->source->refusal == nullptr) walk->source->refusal = reason;
}

uint64 hash_text(const char* text) {
  return hash_bytes_extended(reinterpret_cast<const unsigned char*>(text), static_cast<int>(strlen(text)), 0);
}

// Built-in functions that are STABLE only because they follow settings, which a stream fixes.
bool depends_only_on_settings(std::string_view name) {
  static constexpr std::array kPrefixes = {
      "anytextcat", "array_to_", "concat",       "convert",         "date",    "enum_",
      "extract",    "format",    "interval",     "generate_series", "json",    "length",
      "make_time",  "money",     "numeric",      "overlaps",        "quote_",  "row_to_json",
      "textanycat", "timetz",    "timestamp",    "timezone",        "to_char", "to_date",
      "to_json",    "to_number", "to_timestamp", "to_tsvector"};
  return name == "time" ||
         std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

const char* function_text(HeapTuple function, AttrNumber column) {
  bool is_null = false;
  const Datum value = SysCacheGetAttr(PROCOID, function, column, &is_null);
  return is_null ? "" : TextDatumGetCString(value);
}

// Declaring a function IMMUTABLE is a promise. Only in SQL can it be seen to be false.
bool visibly_reads_table(HeapTuple function) {
  if (reinterpret_cast<Form_pg_proc>(GETSTRUCT(function))->prolang != SQLlanguageId) return false;
  if (strstr(function_text(function, Anum_pg_proc_prosqlbody), ":relkind") != nullptr) return true;
  const char* tree =
      nodeToString(raw_parser(function_text(function, Anum_pg_proc_prosrc), RAW_PARSE_DEFAULT));
  return strstr(tree, "{RANGEVAR") != nullptr && strstr(tree, "{COMMONTABLEEXPR") == nullptr;
}

bool visit_function(Oid id, void* context) {
  auto* walk = static_cast<Walk*>(context);
  HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(id));
  if (!HeapTupleIsValid(tuple)) elog(ERROR, "cache lookup failed for function %u", id);
  const auto* function = reinterpret_cast<Form_pg_proc>(GETSTRUCT(tuple));
  const char* name = NameStr(function->proname);
  if (id >= FirstNormalObjectId) {
    walk->calls_user_function = true;
    if (function->provolatile != PROVOLATILE_IMMUTABLE)
      refuse(walk, psprintf("function %s is not IMMUTABLE", name));
    else if (visibly_reads_table(tuple))
      refuse(walk, psprintf("function %s reads a table", name));
  } else if (function->provolatile == PROVOLATILE_VOLATILE ||
             (function->provolatile == PROVOLATILE_STABLE && !depends_only_on_settings(name))) {
    refuse(walk, psprintf("the result of function %s can change while the rows do not", name));
  }
  ReleaseSysCache(tuple);
  return false;
}

// A function may call any other without a recorded dependency, so all that it could rightly call count.
uint64 hash_user_functions() {
  Relation functions = table_open(ProcedureRelationId, AccessShareLock);
  ScanKeyData key;
  ScanKeyInit(&key, Anum_pg_proc_oid, BTGreaterEqualStrategyNumber, F_OIDGE,
              ObjectIdGetDatum(FirstNormalObjectId));
  SysScanDesc scan = systable_beginscan(functions, ProcedureOidIndexId, true, nullptr, 1, &key);
  uint64 sum = 0;
  while (HeapTuple tuple = systable_getnext(scan)) {
    const auto* function = reinterpret_cast<Form_pg_proc>(GETSTRUCT(tuple));
    if (function->provolatile == PROVOLATILE_IMMUTABLE && !isAnyTempNamespace(function->pronamespace))
      sum += mix(mix(function->oid, HeapTupleHeaderGetRawXmin(tuple->t_data)),
                 mix(ItemPointerGetBlockNumber(&tuple->t_self), ItemPointerGetOffsetNumber(&tuple->t_self)));
  }
  systable_endscan(scan);
  table_close(functions, AccessShareLock);
  return sum;
}

uint64 hash_enum_labels(Oid type) {
  const Oid element = get_base_element_type(type);
  const Oid base = getBaseType(OidIsValid(element) ? element : type);
  if (!type_is_enum(base)) return 0;
  CatCList* labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(base));
  uint64 sum = 0;
  for (int i = 0; i < labels->n_members; ++i) {
    const auto* label = reinterpret_cast<Form_pg_enum>(GETSTRUCT(&labels->members[i]->tuple));
    sum += mix(label->oid, hash_text(NameStr(label->enumlabel)));
  }
  ReleaseSysCacheList(labels);
  return sum;
}

// Whether the expression reads only the tables of this part of the query's FROM.
bool lies_in(Node* expression, Node* from) {
  const List* variables = pull_vars_of_level(expression, 0);
  if (from == nullptr || variables == NIL) return false;
  for (const Var* variable : Each<Var>(variables))
    if (!rangeTableEntry_used(from, variable->varno, 0)) return false;
  return true;
}

// Compared as char(n), a varchar equals values that it would not equal as a basket key.
bool loses_padding(Node* operand) {
  return IsA(operand, RelabelType) && exprType(operand) == BPCHAROID &&
         getBaseType(exprType(as_node(castNode(RelabelType, operand)->arg))) != BPCHAROID;
}

void note_equality(Node* known, Node* tied, Node* filtered, Walk* walk) {
  const bool needs_key = !lies_in(tied, filtered);
  if (loses_padding(known) || (needs_key && !lies_in(known, filtered))) return;
  auto* equality = allocate<Equality>();
  *equality = {walk->scope, known, tied, needs_key};
  walk->source->equalities = lappend(walk->source->equalities, equality);
}

// The part of a join whose rows are left out when they fail its condition.
Node* filtered_by(JoinExpr* join) {
  if (join->jointype == JOIN_INNER) return as_node(join);
  if (join->jointype == JOIN_LEFT) return join->rarg;
  return join->jointype == JOIN_RIGHT ? join->larg : nullptr;
}

void note_equalities(Node* condition, Node* filtered, Walk* walk) {
  if (is_andclause(condition)) {
    for (Node* part : Each<Node>(castNode(BoolExpr, condition)->args)) note_equalities(part, filtered, walk);
    return;
  }
  if (condition == nullptr || !IsA(condition, OpExpr)) return;
  const auto* test = castNode(OpExpr, condition);
  if (test->opno >= FirstNormalObjectId || strcmp(get_opname(test->opno), "=") != 0) return;
  if (OidIsValid(test->inputcollid) && !get_collation_isdeterministic(test->inputcollid)) return;
  note_equality(get_leftop(test), get_rightop(test), filtered, walk);
  note_equality(get_rightop(test), get_leftop(test), filtered, walk);
}

SourceTable* table_entry(Source* source, Oid id) {
  for (SourceTable* table : Each<SourceTable>(source->tables))
    if (table->id == id) return table;
  auto* table = allocate<SourceTable>();
  table->id = id;
  source->tables = lappend(source->tables, table);
  return table;
}

const Bitmapset* selected_columns(Query* query, RangeTblEntry* mention) {
#if PG_VERSION_NUM >= 160000
  return getRTEPermissionInfo(query->rteperminfos, mention)->selectedCols;
#else
  return mention->selectedCols;
#endif
}

void visit_table(Relation relation, RangeTblEntry* mention, Walk* walk) {
  const char* name = pstrdup(RelationGetRelationName(relation));
  if (const char* reason = table_refusal(relation)) refuse(walk, reason);
  if (mention->tablesample != nullptr) refuse(walk, "it uses TABLESAMPLE");
  if (check_enable_rls(mention->relid, walk->reader, true) == RLS_ENABLED)
    refuse(walk, psprintf("row security on table %s binds the owner", name));

  SourceTable* table = table_entry(walk->source, mention->relid);
  table->mentions = lappend(table->mentions, mention);
  const Bitmapset* selected = selected_columns(walk->scope->query, mention);
  const int whole_row = -FirstLowInvalidHeapAttributeNumber;
  const int first = bms_next_member(selected, -1);
  if (first >= 0 && first < whole_row) refuse(walk, psprintf("it reads a system column of table %s", name));
  for (int number = 1; number <= RelationGetNumberOfAttributes(relation); ++number) {
    const auto* column = TupleDescAttr(RelationGetDescr(relation), number - 1);
    if (column->attisdropped) continue;
    if (!bms_is_member(whole_row, selected) && !bms_is_member(whole_row + number, selected)) continue;
    // A trigger would have to compute it, in the writer's transaction.
    if (column->attgenerated != '\0' && column->attgenerated != ATTRIBUTE_GENERATED_STORED)
      refuse(walk, psprintf("column %s of table %s is virtual", NameStr(column->attname), name));
    table->read_columns = list_append_unique_int(table->read_columns, number);
  }
}

void visit_query(Query* query, Oid reader, Walk* walk);

void visit_relation(RangeTblEntry* mention, Walk* walk) {
  // PostgreSQL 15 lists a view in its own query, as OLD and NEW.
  if (mention->relkind == RELKIND_VIEW && !mention->inFromCl) return;
  Relation relation = relation_open(mention->relid, AccessShareLock);
  if (relation->rd_rel->relkind == RELKIND_VIEW) {
    mention->rtekind = RTE_SUBQUERY;
    mention->subquery = copy_of(get_view_query(relation));
    walk->source->meaning = mix(walk->source->meaning, hash_text(nodeToString(mention->subquery)));
    const Oid reader = RelationHasSecurityInvoker(relation) ? walk->owner : relation->rd_rel->relowner;
    visit_query(mention->subquery, reader, walk);
  } else {
    visit_table(relation, mention, walk);
  }
  relation_close(relation, NoLock);
}

bool visit_node(Node* node, Walk* walk) {
  if (node == nullptr) return false;
  if (IsA(node, Query)) {
    visit_query(castNode(Query, node), walk->reader, walk);
    return false;
  }
  if (IsA(node, Var) || IsA(node, Const)) walk->source->meaning += hash_enum_labels(exprType(node));
  if (IsA(node, FromExpr)) note_equalities(castNode(FromExpr, node)->quals, node, walk);
  if (IsA(node, JoinExpr))
    note_equalities(castNode(JoinExpr, node)->quals, filtered_by(castNode(JoinExpr, node)), walk);
  if (IsA(node, SQLValueFunction)) refuse(walk, "it depends on the current time or user");
  // A cast through text calls input and output functions, which follow only settings.
  if (!IsA(node, CoerceViaIO)) check_functions_in_node(node, visit_function, walk);
  return expression_tree_walker(node, as_walker(visit_node), walk);
}

void visit_query(Query* query, Oid reader, Walk* walk) {
  check_stack_depth();
  if (query->limitCount != nullptr || query->limitOffset != nullptr) refuse(walk, "it uses LIMIT or OFFSET");
  if (query->hasWindowFuncs) refuse(walk, "it uses a window function");
  if (query->hasDistinctOn) refuse(walk, "it uses DISTINCT ON");
  if (query->groupingSets != NIL) refuse(walk, "it uses grouping sets");
  if (query->rowMarks != NIL) refuse(walk, "it locks rows");

  Scope* outer_scope = walk->scope;
  const Oid outer_reader = walk->reader;
  walk->scope = allocate<Scope>();
  *walk->scope = {query, outer_scope};
  walk->reader = reader;
  for (RangeTblEntry* mention : Each<RangeTblEntry>(query->rtable)) {
    if (mention->rtekind == RTE_SUBQUERY) visit_query(mention->subquery, reader, walk);
    if (mention->rtekind == RTE_RELATION) visit_relation(mention, walk);
  }
  query_tree_walker(query, as_walker(visit_node), walk, QTW_IGNORE_RT_SUBQUERIES | QTW_IGNORE_JOINALIASES);
  walk->scope = outer_scope;
  walk->reader = outer_reader;
}

}  // namespace

uint64 mix(uint64 hash, uint64 value) {
  const std::array<uint64, 2> pair = {hash, value};
  return hash_bytes_extended(reinterpret_cast<const unsigned char*>(pair.data()), sizeof(pair), 0);
}

const char* table_refusal(Relation table) {
  const auto* form = table->rd_rel;
  const Oid id = RelationGetRelid(table);
  const char* kind = nullptr;
  if (form->relkind == RELKIND_FOREIGN_TABLE)
    kind = "a foreign table";
  else if (form->relkind == RELKIND_MATVIEW)
    kind = "a materialized view";
  else if (form->relkind != RELKIND_RELATION && form->relkind != RELKIND_PARTITIONED_TABLE)
    kind = "not a table";
  else if (id < FirstNormalObjectId || form->relnamespace == extension_schema())
    kind = "a system table";
  else if (form->relpersistence != RELPERSISTENCE_PERMANENT)
    kind = form->relpersistence == RELPERSISTENCE_TEMP ? "a temporary table" : "an unlogged table";
  else if (form->relkind == RELKIND_RELATION && !form->relispartition &&
           (has_superclass(id) || find_inheritance_children(id, NoLock) != NIL))
    kind = "a table that uses inheritance";
  return kind == nullptr ? nullptr : psprintf("%s is %s", RelationGetRelationName(table), kind);
}

Query* view_query(Oid view) {
  Relation relation = relation_open(view, AccessShareLock);
  if (relation->rd_rel->relkind != RELKIND_VIEW) elog(ERROR, "relation %u is not a view", view);
  Query* query = copy_of(get_view_query(relation));
  relation_close(relation, NoLock);
  return query;
}

Node* view_expression(Query* query, const char* column) {
  for (TargetEntry* target : Each<TargetEntry>(query->targetList))
    if (!target->resjunk && strcmp(target->resname, column) == 0) return as_node(target->expr);
  return nullptr;
}

List* key_variables(Query* lines) {
  List* variables = NIL;
  for (int part = 1; Node* expression = view_expression(lines, psprintf("basket_%d", part)); ++part)
    variables = list_concat_unique(variables, pull_vars_of_level(expression, 0));
  return variables;
}

Source* analyse_source(Oid lines_view, Oid owner) {
  auto* source = allocate<Source>();
  source->lines = allocate<Scope>();
  source->lines->query = view_query(lines_view);
  source->meaning = mix(lines_view, hash_text(nodeToString(source->lines->query)));
  Walk walk = {source, nullptr, owner, owner, false};
  visit_query(source->lines->query, owner, &walk);
  if (walk.calls_user_function) source->meaning = mix(source->meaning, hash_user_functions());
  find_key_columns(source);
  return source;
}

}  // namespace itemsets::stream
