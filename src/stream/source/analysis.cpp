#include "stream/source/analysis.hpp"
#include "stream/source/origins.hpp"

extern "C" {
#include <catalog/pg_namespace.h>
#include <nodes/makefuncs.h>
#include <optimizer/optimizer.h>
#include <parser/parse_relation.h>
#include <rewrite/rewriteHandler.h>
#include <rewrite/rewriteManip.h>
#include <utils/acl.h>
#include <utils/rls.h>
}

namespace itemsets::stream {
namespace {

struct Walk {
  Analysis* source;
  QueryScope* scope;
  Oid owner;   // of the stream
  Oid reader;  // whose rights apply in this scope
};

void refuse(Walk* walk, const char* reason) { walk->source->dependencies.refuse(reason); }

// Whether the expression reads only the tables of this part of the query's FROM.
bool lies_in(Node* expression, Node* from) {
  const List* variables = pull_vars_of_level(expression, 0);
  if (from == nullptr || variables == NIL) return false;
  for (const Var* variable : each<Var>(variables))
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
    for (Node* part : each<Node>(castNode(BoolExpr, condition)->args)) note_equalities(part, filtered, walk);
    return;
  }
  if (condition == nullptr || !is_plain_equality(condition)) return;
  const auto* test = castNode(OpExpr, condition);
  note_equality(get_leftop(test), get_rightop(test), filtered, walk);
  note_equality(get_rightop(test), get_leftop(test), filtered, walk);
}

SourceTable* table_entry(Analysis* source, Oid id) {
  for (SourceTable* table : each<SourceTable>(source->tables))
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

bool may_select(Oid relation, const Bitmapset* selected, Oid role) {
  if (pg_class_aclcheck(relation, role, ACL_SELECT) == ACLCHECK_OK) return true;
  for (int member = -1; (member = bms_next_member(selected, member)) >= 0;) {
    const int column = member + FirstLowInvalidHeapAttributeNumber;
    if ((column == InvalidAttrNumber
             ? pg_attribute_aclcheck_all(relation, role, ACL_SELECT, ACLMASK_ALL)
             : pg_attribute_aclcheck(relation, column, role, ACL_SELECT)) != ACLCHECK_OK)
      return false;
  }
  return pg_attribute_aclcheck_all(relation, role, ACL_SELECT, ACLMASK_ANY) == ACLCHECK_OK;
}

void visit_table(Relation relation, RangeTblEntry* mention, Walk* walk) {
  const char* name = pstrdup(RelationGetRelationName(relation));
  if (const char* reason = table_refusal(relation->rd_rel)) refuse(walk, reason);
  if (mention->tablesample != nullptr) refuse(walk, "it uses TABLESAMPLE");
  if (check_enable_rls(mention->relid, walk->reader, true) == RLS_ENABLED) {
    walk->source->hides_rows = true;
    refuse(walk, psprintf("row security on table %s binds the owner", name));
  }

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
  walk->source->is_permitted &=
      may_select(mention->relid, selected_columns(walk->scope->query, mention), walk->reader);
  // A whole row shows the names of its columns, as in to_jsonb().
  if (bms_is_member(-FirstLowInvalidHeapAttributeNumber, selected_columns(walk->scope->query, mention)))
    for (int at = 0; at < RelationGetNumberOfAttributes(relation); ++at)
      walk->source->meaning =
          mix(walk->source->meaning, NameStr(TupleDescAttr(RelationGetDescr(relation), at)->attname));
  if (relation->rd_rel->relkind == RELKIND_VIEW) {
    walk->source->views = lappend_oid(walk->source->views, mention->relid);
    mention->rtekind = RTE_SUBQUERY;
    mention->subquery = copy_of(get_view_query(relation));
    walk->source->meaning = mix(walk->source->meaning, nodeToString(mention->subquery));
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
  note_dependencies(node, &walk->source->dependencies);
  if (IsA(node, FromExpr)) note_equalities(castNode(FromExpr, node)->quals, node, walk);
  if (IsA(node, JoinExpr))
    note_equalities(castNode(JoinExpr, node)->quals, filtered_by(castNode(JoinExpr, node)), walk);
  return expression_tree_walker(node, as_walker(visit_node), walk);
}

void visit_query(Query* query, Oid reader, Walk* walk) {
  check_stack_depth();
  if (query->limitCount != nullptr || query->limitOffset != nullptr) refuse(walk, "it uses LIMIT or OFFSET");
  if (query->hasWindowFuncs) refuse(walk, "it uses a window function");
  if (query->hasDistinctOn) refuse(walk, "it uses DISTINCT ON");
  if (query->groupingSets != NIL) refuse(walk, "it uses grouping sets");
  if (query->rowMarks != NIL) refuse(walk, "it locks rows");

  QueryScope* outer_scope = walk->scope;
  const Oid outer_reader = walk->reader;
  walk->scope = allocate<QueryScope>();
  *walk->scope = {query, outer_scope};
  walk->reader = reader;
  for (RangeTblEntry* mention : each<RangeTblEntry>(query->rtable)) {
    if (mention->rtekind == RTE_SUBQUERY) visit_query(mention->subquery, reader, walk);
    if (mention->rtekind == RTE_RELATION) visit_relation(mention, walk);
    walk->source->expands_rows |= mention->rtekind == RTE_FUNCTION || mention->rtekind == RTE_TABLEFUNC;
  }
  walk->source->expands_rows |= query->hasTargetSRFs;
  query_tree_walker(query, as_walker(visit_node), walk, QTW_IGNORE_RT_SUBQUERIES | QTW_IGNORE_JOINALIASES);
  walk->scope = outer_scope;
  walk->reader = outer_reader;
}

// Its rows are written on other servers, or to shards, which have none of its triggers.
bool is_managed_by_citus(Oid table) {
  const Oid catalog = get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE);
  bool is_listed = false;
  if (OidIsValid(catalog))
    scan_catalog(catalog, InvalidOid, std::array{oid_key(1, table)},
                 [&](HeapTuple, TupleDesc) { is_listed = true; });
  return is_listed;
}

}  // namespace

const char* table_refusal(const FormData_pg_class* table) {
  const Oid id = table->oid;
  const char* kind = nullptr;
  if (table->relkind == RELKIND_FOREIGN_TABLE)
    kind = "a foreign table";
  else if (table->relkind == RELKIND_MATVIEW)
    kind = "a materialized view";
  else if (table->relkind != RELKIND_RELATION && table->relkind != RELKIND_PARTITIONED_TABLE)
    kind = "not a table";
  else if (id < FirstNormalObjectId || table->relnamespace == extension_schema())
    kind = "a system table";
  else if (table->relpersistence != RELPERSISTENCE_PERMANENT)
    kind = table->relpersistence == RELPERSISTENCE_TEMP ? "a temporary table" : "an unlogged table";
  else if (!table->relispartition && is_managed_by_citus(id))
    kind = "a table that Citus manages";
  return kind == nullptr ? nullptr : psprintf("%s is %s", NameStr(table->relname), kind);
}

Analysis* analyse_query(Query* query, Oid owner) {
  auto* source = allocate<Analysis>();
  source->top = allocate<QueryScope>();
  source->top->query = query;
  source->meaning = mix(0, nodeToString(query));
  source->is_permitted = true;
  Walk walk = {source, nullptr, owner, owner};
  visit_query(query, owner, &walk);
  return source;
}

Analysis* analyse_lines(Oid lines_view, Oid owner) {
  Query* query = view_query(lines_view);
  const Lines lines = lines_in(query);
  // This column only ties the view to the extension.
  if (const auto* last = llast_node(TargetEntry, query->targetList);
      !last->resjunk && strcmp(last->resname, "in_extension") == 0)
    query->targetList = list_delete_last(query->targetList);
  Analysis* source = analyse_query(query, owner);
  source->views = lappend_oid(source->views, lines_view);
  find_key_columns(source, lines.key_variables());
  return source;
}

}  // namespace itemsets::stream
