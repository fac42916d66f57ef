#include <algorithm>

#include "stream/source/indexes.hpp"
#include "stream/source/origins.hpp"
#include "stream/source/timescale.hpp"

extern "C" {
#include <catalog/pg_am.h>
#include <catalog/pg_inherits.h>
#include <nodes/makefuncs.h>
#include <optimizer/optimizer.h>
}

namespace itemsets::stream {
namespace {

bool begins_with(HeapTuple index, TupleDesc columns, const Node* expression) {
  const AttrNumber first = form_of<FormData_pg_index>(index)->indkey.values[0];
  if (first == InvalidAttrNumber)
    return equal(
        linitial(static_cast<List*>(stringToNode(text_column(index, columns, Anum_pg_index_indexprs)))),
        expression);
  while (IsA(expression, RelabelType))
    expression = as_node(reinterpret_cast<const RelabelType*>(expression)->arg);
  return IsA(expression, Var) && reinterpret_cast<const Var*>(expression)->varattno == first;
}

bool is_indexed(Oid table, const Node* expression) {
  bool found = false;
  scan_catalog(IndexRelationId, IndexIndrelidIndexId, std::array{oid_key(Anum_pg_index_indrelid, table)},
               [&](HeapTuple row, TupleDesc columns) {
                 const auto* index = form_of<FormData_pg_index>(row);
                 found |= index->indisvalid && begins_with(row, columns, expression) &&
                          GetSysCacheOid1(RELOID, Anum_pg_class_relam, ObjectIdGetDatum(index->indexrelid)) ==
                              BTREE_AM_OID;
               });
  return found;
}

// Partitions and chunks get their parent's indexes.
List* children_with_own_indexes(Oid table) {
  if (get_rel_relkind(table) != RELKIND_RELATION || belongs_to_timescale(table)) return NIL;
  return find_inheritance_children(table, NoLock);
}

Var* column_of_table(Oid table, AttrNumber column) {
  return makeVar(1, column, get_atttype(table, column), -1, InvalidOid, 0);
}

void suggest(Oid table, const char* purpose, const char* columns) {
  ereport(NOTICE, errmsg("table %s has no index on %s", qualified_name(table), purpose),
          errhint("CREATE INDEX ON %s (%s);", qualified_name(table), columns));
}

// An index on any of its columns will do.
void suggest_key_index(const SourceTable* table) {
  const char* key = nullptr;
  std::optional<Oid> lacking;
  for (int place = 0; place < list_length(table->key_columns); ++place) {
    const AttrNumber column = list_nth_int(table->key_columns, place);
    lacking = first_unindexed(table->id, as_node(column_of_table(table->id, column)));
    if (!lacking) return;
    key = joined(key, quote_identifier(get_attname(table->id, column, false)));
  }
  if (lacking) suggest(*lacking, "the basket key", key);
}

bool leads_key(const Node* expression, const SourceTable* table) {
  return table->key_columns != NIL && IsA(expression, Var) &&
         reinterpret_cast<const Var*>(expression)->varattno == linitial_int(table->key_columns);
}

}  // namespace

Node* on_table(const Node* expression, const Analysis* source, Oid table) {
  Node* copy = copy_of(expression);
  if (contain_mutable_functions(copy)) return nullptr;
  for (Var* variable : each<Var>(pull_vars_of_level(copy, 0))) {
    const Origin* found = nullptr;
    for (const Origin* origin : each<Origin>(trace_origins(as_node(variable), source->top)))
      if (origin->mention->relid == table) found = origin;
    if (found == nullptr) return nullptr;
    variable->varno = variable->varnosyn = 1;
    variable->varattno = variable->varattnosyn = found->column;
  }
  return copy;
}

std::optional<Oid> first_unindexed(Oid table, const Node* expression) {
  check_stack_depth();
  const List* children = children_with_own_indexes(table);
  // A parent mostly has no rows of its own.
  if (children == NIL && !is_indexed(table, expression)) return table;
  for (const Oid child : each_oid(children)) {
    Node* translated = copy_of(expression);
    for (Var* variable : each<Var>(pull_vars_of_level(translated, 0)))
      variable->varattno = column_in_child(table, variable->varattno, child);
    if (const std::optional<Oid> lacking = first_unindexed(child, translated)) return lacking;
  }
  return std::nullopt;
}

void suggest_indexes(const Lines& lines, const Analysis* source) {
  bool can_index_order = false;
  for (const SourceTable* table : each<SourceTable>(source->tables)) {
    suggest_key_index(table);
    const Node* order = on_table(lines.order_by, source, table->id);
    if (order == nullptr) continue;
    can_index_order = true;
    if (const std::optional<Oid> lacking = first_unindexed(table->id, order);
        lacking && !leads_key(order, table))
      suggest(*lacking, "order_by", sql_of(order, table->id));
  }
  if (!can_index_order)
    ereport(NOTICE, errmsg("no index can serve order_by, so each refresh reads the whole source"),
            errhint("Order by a column, or by an IMMUTABLE expression on the columns of one table."));
}

}  // namespace itemsets::stream
