#include <utility>

#include "capture/new_triggers.hpp"

#include "capture/trigger_rows.hpp"

extern "C" {
#include <catalog/dependency.h>
#include <catalog/indexing.h>
#include <catalog/objectaccess.h>
#include <catalog/pg_depend.h>
#include <utils/varlena.h>
}

namespace itemsets::capture {
namespace {

using namespace stream;

bool find_stream(Node* node, std::optional<Oid>* anchor) {
  if (node == nullptr) return false;
  *anchor = stream_noted_by(node);
  return anchor->has_value() || expression_tree_walker(node, as_walker(find_stream), anchor);
}

// recordDependencyOn would lock the anchor, and so make a sale wait for alter_stream. The lock on the parent
// table keeps the stream from being dropped meanwhile.
void tie_to_stream(Oid trigger, Oid anchor) {
  std::array<Datum, Natts_pg_depend> values = {
      ObjectIdGetDatum(TriggerRelationId),  ObjectIdGetDatum(trigger), Int32GetDatum(0),
      ObjectIdGetDatum(RelationRelationId), ObjectIdGetDatum(anchor),  Int32GetDatum(0),
      CharGetDatum(DEPENDENCY_AUTO)};
  std::array<bool, Natts_pg_depend> nulls = {};
  Relation catalog = table_open(DependRelationId, RowExclusiveLock);
  CatalogTupleInsert(catalog, heap_form_tuple(RelationGetDescr(catalog), values.data(), nulls.data()));
  table_close(catalog, RowExclusiveLock);
}

void complete_trigger(Oid id) {
  HeapTuple row = nullptr;
  std::optional<Oid> anchor;
  const auto read = [&](HeapTuple found, TupleDesc columns) {
    row = heap_copytuple(found);
    find_stream(capturing_condition(found, columns), &anchor);
  };
  scan_catalog(TriggerRelationId, TriggerOidIndexId, std::array{oid_key(Anum_pg_trigger_oid, id)}, read,
               SnapshotSelf);
  if (!anchor || !is_on_own_server(*anchor)) return;
  CommandCounterIncrement();
  if (form_of<FormData_pg_trigger>(row)->tgenabled == TRIGGER_FIRES_ON_ORIGIN) make_fire_always(row);
  // A partition's copy goes with its parent's.
  if (!OidIsValid(form_of<FormData_pg_trigger>(row)->tgparentid)) tie_to_stream(id, *anchor);
  CommandCounterIncrement();
}

object_access_hook_type next_hook = nullptr;

void on_object_access(ObjectAccessType access, Oid catalog, Oid id, int column, void* argument) {
  if (next_hook != nullptr) next_hook(access, catalog, id, column, argument);
  if (access == OAT_POST_CREATE && catalog == TriggerRelationId) complete_trigger(id);
}

}  // namespace

void watch_new_triggers() { next_hook = std::exchange(object_access_hook, on_object_access); }

// A condition names its stream by a constant of this type. So parsing one loads this library, in time to see
// the trigger made. Unlike a regclass it needs no right on the schema, which a hypertable's owner may lack.
SQL_FUNCTION(itemsets_stream_ref_in) {
  const char* written = PG_GETARG_CSTRING(0);
  const List* names = textToQualifiedNameList(cstring_to_text(written));
  const Oid anchor =
      list_length(names) == 2
          ? get_relname_relid(strVal(lsecond(names)), get_namespace_oid(strVal(linitial(names)), true))
          : InvalidOid;
  if (!is_on_own_server(anchor))
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
            errmsg("there is no stream whose foreign table is %s", written));
  PG_RETURN_OID(anchor);
}

// A value that someone has stored may outlive its stream, and must not stop a dump.
SQL_FUNCTION(itemsets_stream_ref_out) {
  const Oid anchor = PG_GETARG_OID(0);
  PG_RETURN_CSTRING(get_rel_name(anchor) == nullptr ? psprintf("%u", anchor) : qualified_name(anchor));
}

}  // namespace itemsets::capture
