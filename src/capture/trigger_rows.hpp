// A stream's triggers in the catalogs, for both libraries.
#pragma once

#include <optional>

#include "stream/backend.hpp"

extern "C" {
#include <catalog/indexing.h>
#include <catalog/pg_trigger.h>
#include <commands/trigger.h>
#include <utils/inval.h>
}

namespace itemsets::stream {

// As ENABLE ALWAYS does, which only the table's owner could run. It changes the row, which is a copy.
inline void make_fire_always(HeapTuple row) {
  auto* trigger = reinterpret_cast<Form_pg_trigger>(GETSTRUCT(row));
  trigger->tgenabled = TRIGGER_FIRES_ALWAYS;
  Relation catalog = table_open(TriggerRelationId, RowExclusiveLock);
  CatalogTupleUpdate(catalog, &row->t_self, row);
  table_close(catalog, RowExclusiveLock);
  CacheInvalidateRelcacheByRelid(trigger->tgrelid);
}

// Calls visit(row, columns) for each of the table's rows in pg_trigger.
template <class Visit>
void scan_triggers(Oid table, const Visit& visit) {
  scan_catalog(TriggerRelationId, TriggerRelidNameIndexId,
               std::array{oid_key(Anum_pg_trigger_tgrelid, table)}, visit);
}

// Its WHEN, or nullptr.
inline Node* condition_of(HeapTuple trigger, TupleDesc columns) {
  const char* tree = text_column(trigger, columns, Anum_pg_trigger_tgqual);
  return tree == nullptr ? nullptr : static_cast<Node*>(stringToNode(tree));
}

// The anchor that a call of itemsets._note names, if the node is one.
inline std::optional<Oid> stream_noted_by(const Node* node) {
  const auto* call = reinterpret_cast<const FuncExpr*>(node);
  if (!IsA(node, FuncExpr) || call->funcid != own_function("_note") || !IsA(linitial(call->args), Const))
    return std::nullopt;
  return DatumGetObjectId(linitial_node(Const, call->args)->constvalue);
}

inline bool may_run_other_code(Node* node, void* context) {
  if (node == nullptr) return false;
  const Oid function = IsA(node, FuncExpr) ? castNode(FuncExpr, node)->funcid : InvalidOid;
  const bool is_plain = IsA(node, List) || IsA(node, BoolExpr) || IsA(node, RowExpr) || IsA(node, Var) ||
                        IsA(node, Const) || function == F_RECORD_IMAGE_NE || stream_noted_by(node);
  return !is_plain || expression_tree_walker(node, as_walker(may_run_other_code), context);
}

// The condition of a trigger such as a stream makes, or nullptr. Anyone with TRIGGER on a table may call
// itemsets._capture under a condition of their own, and that must not come to fire in more places.
inline Node* capturing_condition(HeapTuple trigger, TupleDesc columns) {
  if (form_of<FormData_pg_trigger>(trigger)->tgfoid != own_function("_capture")) return nullptr;
  Node* condition = condition_of(trigger, columns);
  return condition == nullptr || may_run_other_code(condition, nullptr) ? nullptr : condition;
}

}  // namespace itemsets::stream
