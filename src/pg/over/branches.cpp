#include <algorithm>

#include "pg/over/branches.hpp"

extern "C" {
#include <access/attmap.h>
#include <access/table.h>
#include <catalog/pg_inherits.h>
#include <optimizer/optimizer.h>
#include <optimizer/tlist.h>
#include <parser/parse_relation.h>
#include <parser/parsetree.h>
#include <rewrite/rewriteManip.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
}

namespace itemsets::pg {
namespace {

bool keeps_all_rows(const Query* query) {
  return query->cteList == NIL && query->limitCount == nullptr && query->limitOffset == nullptr &&
         query->distinctClause == NIL && query->groupClause == NIL && query->groupingSets == NIL &&
         query->havingQual == nullptr && !query->hasAggs && !query->hasWindowFuncs && query->rowMarks == NIL;
}

// The queries of a tree of UNION ALL, or NIL if it is another set operation or converts a column.
List* arms_of(const Node* node, const Query* query) {
  check_stack_depth();
  if (IsA(node, RangeTblRef)) {
    Query* arm = rt_fetch(reinterpret_cast<const RangeTblRef*>(node)->rtindex, query->rtable)->subquery;
    const List* types = castNode(SetOperationStmt, query->setOperations)->colTypes;
    return tlist_same_datatypes(arm->targetList, const_cast<List*>(types), true) ? lappend(NIL, arm) : NIL;
  }
  const auto* operation = reinterpret_cast<const SetOperationStmt*>(node);
  if (operation->op != SETOP_UNION || !operation->all) return NIL;
  List* left = arms_of(operation->larg, query);
  List* right = arms_of(operation->rarg, query);
  return left == NIL || right == NIL ? NIL : list_concat(left, right);
}

// Both tables are locked.
Query* on_child(Query* query, int place, Oid child_id) {
  Relation parent = table_open(rt_fetch(place, query->rtable)->relid, NoLock);
  Relation child = table_open(child_id, NoLock);
#if PG_VERSION_NUM >= 160000
  const AttrMap* columns = build_attrmap_by_name(RelationGetDescr(child), RelationGetDescr(parent), false);
#else
  const AttrMap* columns = build_attrmap_by_name(RelationGetDescr(child), RelationGetDescr(parent));
#endif
  bool has_whole_row = false;
  auto* branch = castNode(
      Query, map_variable_attnos(as_node(query), place, 0, columns, child->rd_rel->reltype, &has_whole_row));
  branch = copy_of(branch);
  RangeTblEntry* table = rt_fetch(place, branch->rtable);
#if PG_VERSION_NUM >= 160000
  getRTEPermissionInfo(branch->rteperminfos, table)->relid = child_id;
#endif
  table->relid = child_id;
  table->relkind = child->rd_rel->relkind;
  table->inh = false;
  table_close(child, NoLock);
  table_close(parent, NoLock);
  return branch;
}

bool reads(const PlannedStmt* plan, Oid table) {
  return std::ranges::contains(each<RangeTblEntry>(plan->rtable), table, &RangeTblEntry::relid);
}

// postgres_fdw sends no condition that has now() or current_date, which are the same throughout a call.
void fold_stable_functions(Query* query) {
  if (query->hasSubLinks) return;
  PlannerInfo* planner = makeNode(PlannerInfo);
  planner->glob = makeNode(PlannerGlobal);
  planner->parse = query;
  query->jointree->quals = estimate_expression_value(planner, query->jointree->quals);
}

}  // namespace

List* branches_of(Query* query, const PlannedStmt* plan) {
  check_stack_depth();
  List* whole = lappend(NIL, query);
  if (!keeps_all_rows(query)) return whole;
  List* branches = NIL;
  if (query->setOperations != nullptr) {
    for (Query* arm : each<Query>(arms_of(query->setOperations, query)))
      branches = list_concat(branches, branches_of(arm, plan));
    return branches == NIL ? whole : branches;
  }

  const List* from = query->jointree->fromlist;
  if (list_length(from) != 1 || !IsA(linitial(from), RangeTblRef)) return whole;
  fold_stable_functions(query);
  const int place = linitial_node(RangeTblRef, from)->rtindex;
  RangeTblEntry* source = rt_fetch(place, query->rtable);
  if (source->rtekind == RTE_SUBQUERY) {
    for (Query* inner : each<Query>(branches_of(std::exchange(source->subquery, nullptr), plan))) {
      Query* branch = copy_of(query);
      rt_fetch(place, branch->rtable)->subquery = inner;
      branches = lappend(branches, branch);
    }
    return branches;
  }
  if (source->rtekind != RTE_RELATION || !source->inh || source->tablesample != nullptr) return whole;
  for (const Oid child : each_oid(find_all_inheritors(source->relid, NoLock, nullptr)))
    if (reads(plan, child) && get_rel_relkind(child) != RELKIND_PARTITIONED_TABLE)
      branches = lappend(branches, on_child(query, place, child));
  return branches == NIL ? whole : branches;
}

}  // namespace itemsets::pg
