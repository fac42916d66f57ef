#include "stream/identity.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/objects/commands.hpp"
#include "stream/objects/dump_tables.hpp"

extern "C" {
#include <catalog/pg_am.h>
#include <catalog/pg_publication.h>
#include <commands/defrem.h>
#include <storage/lmgr.h>
}

namespace itemsets::stream {
namespace {

Oid dump_method() { return get_table_am_oid("itemsets_dump", false); }

}  // namespace

void keep_unpublished(Oid relation) {
  // Subscribers have the extension's own.
  if (GetSysCacheOid1(RELOID, Anum_pg_class_relam, ObjectIdGetDatum(relation)) != dump_method() ||
      relation == own_relation("stream_dump") || get_rel_relkind(relation) != RELKIND_RELATION ||
      get_rel_persistence(relation) != RELPERSISTENCE_PERMANENT)
    return;
  if (GetAllTablesPublications() == NIL && GetSchemaPublications(get_rel_namespace(relation)) == NIL) return;
  const Caller caller = become(owner_of(relation));
  run_sql(psprintf("ALTER TABLE %s SET UNLOGGED", qualified_name(relation)));
  return_to(caller);
}

void keep_all_unpublished() {
  List* tables = NIL;
  scan_uses_of(AccessMethodRelationId, dump_method(), [&](const FormData_pg_depend* use) {
    if (use->classid == RelationRelationId) tables = lappend_oid(tables, use->objid);
  });
  std::ranges::for_each(each_oid(tables), keep_unpublished);
}

// Each mode conflicts with the other, and not with itself.
void wait_for_the_other_kind(Making made) {
  LockDatabaseObject(AccessMethodRelationId, dump_method(), 0,
                     made == Making::publication ? ShareLock : RowExclusiveLock);
}

}  // namespace itemsets::stream
