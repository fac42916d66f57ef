#include "stream/identity.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/objects/commands.hpp"

extern "C" {
#include <catalog/dependency.h>
#include <executor/spi.h>
#include <storage/lmgr.h>
#include <storage/proc.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

// Returns the one that was not to be had in a moment, which is less than deadlock_timeout, and then holds
// none.
std::optional<Oid> try_to_lock(const List* relations, LOCKMODE mode) {
  MemoryContext memory = CurrentMemoryContext;
  ResourceOwner resources = CurrentResourceOwner;
  volatile Oid wanted = linitial_oid(relations);
  volatile bool has_all = false;
  BeginInternalSubTransaction(nullptr);
  PG_TRY();
  {
    LockRelationOid(wanted, mode);
    const int settings_level = NewGUCNestLevel();
    use_setting("lock_timeout", psprintf("%d", std::clamp(DeadlockTimeout / 4, 1, 200)));
    for (const Oid relation : each_oid(relations)) {
      wanted = relation;
      LockRelationOid(relation, mode);
    }
    AtEOXact_GUC(false, settings_level);
    has_all = true;
    ReleaseCurrentSubTransaction();
  }
  PG_CATCH();
  {
    if (geterrcode() != ERRCODE_LOCK_NOT_AVAILABLE || wanted == linitial_oid(relations)) {
      MemoryContextSwitchTo(memory);
      ErrorData* error = CopyErrorData();
      FlushErrorState();
      RollbackAndReleaseCurrentSubTransaction();
      CurrentResourceOwner = resources;
      ReThrowError(error);
    }
    FlushErrorState();
    RollbackAndReleaseCurrentSubTransaction();
  }
  PG_END_TRY();
  MemoryContextSwitchTo(memory);
  CurrentResourceOwner = resources;
  return has_all ? std::nullopt : std::optional<Oid>(Oid{wanted});
}

}  // namespace

void lock_together(List* relations, LOCKMODE mode) {
  if (relations == NIL) return;
  while (const std::optional<Oid> busy = try_to_lock(relations, mode))
    relations = lcons_oid(*busy, list_delete_oid(relations, *busy));
}

const char* run_sql(const char* sql) {
  MemoryContext caller = CurrentMemoryContext;
  SPI_connect();
  const int status = SPI_execute(sql, false, 0);
  if (status < 0) elog(ERROR, "could not run a stream's statement: %s", SPI_result_code_string(status));
  const char* value = status == SPI_OK_SELECT && SPI_processed > 0
                          ? SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1)
                          : nullptr;
  if (value != nullptr) value = MemoryContextStrdup(caller, value);
  SPI_finish();
  return value;
}

void make_private(Oid relation) {
  const char* commands =
      run_sql(psprintf("SELECT format('REVOKE ALL ON %%1$s FROM PUBLIC%%2$s; GRANT ALL ON %%1$s TO "
                       "CURRENT_USER', oid::regclass,"
                       "  (SELECT string_agg(DISTINCT ', ' || grantee::regrole, '') FROM aclexplode(relacl) "
                       "WHERE grantee <> 0)) "
                       "FROM pg_class WHERE oid = %u AND relacl IS NOT NULL",
                       relation));
  if (commands != nullptr) run_sql(commands);
}

void drop_relations(const List* relations, DropBehavior behaviour) {
  ObjectAddresses* doomed = new_object_addresses();
  for (const Oid relation : each_oid(relations)) {
    LockRelationOid(relation, AccessExclusiveLock);
    const ObjectAddress address = {RelationRelationId, relation, 0};
    if (get_rel_name(relation) != nullptr) add_exact_object_address(&address, doomed);
  }
  performMultipleDeletions(doomed, behaviour, 0);
  CommandCounterIncrement();
}

}  // namespace itemsets::stream
