#include <optional>
#include <utility>

#include "stream/source/timescale.hpp"
#include "stream/store/tables.hpp"

extern "C" {
#include <catalog/dependency.h>
#include <catalog/pg_extension.h>
#include <catalog/pg_inherits.h>
#include <commands/extension.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

// The first that lets triggers be enabled on a compressed hypertable.
constexpr std::pair oldest_release = {2, 29};

Oid timescale_extension() { return get_extension_oid("timescaledb", true); }

// None without the extension, when any role could make a table of that name.
std::optional<Oid> timescale_catalog(const char* name) {
  const Oid catalog = get_relname_relid(name, get_namespace_oid("_timescaledb_catalog", true));
  const bool is_genuine = OidIsValid(catalog) && OidIsValid(timescale_extension()) &&
                          getExtensionOfObject(RelationRelationId, catalog) == timescale_extension();
  return is_genuine ? std::optional(catalog) : std::nullopt;
}

// None of those that are asked for can be NULL.
Datum column_named(const char* name, Oid catalog, HeapTuple row, TupleDesc columns) {
  const AttrNumber number = get_attnum(catalog, name);
  if (number == InvalidAttrNumber)
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("a stream cannot follow this release of TimescaleDB"),
            errdetail("%s has no column %s.", qualified_name(catalog), name));
  bool is_null = false;
  return heap_getattr(row, number, columns, &is_null);
}

// Whether another transaction has changed what that catalog says of one of the tables, since the active
// snapshot was taken.
bool has_newer_entry(const char* catalog_name, const List* tables) {
  const std::optional<Oid> id = timescale_catalog(catalog_name);
  if (!id) return false;
  Relation catalog = table_open(*id, AccessShareLock);
  TupleTableSlot* latest = table_slot_create(catalog, nullptr);
  bool found = false;
  scan_rows(catalog, GetActiveSnapshot(), {}, [&](HeapTuple row) {
    found =
        !table_tuple_fetch_row_version(catalog, &row->t_self, SnapshotSelf, latest) &&
        !TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetUpdateXid(row->t_data)) &&
        list_member_oid(tables, DatumGetObjectId(column_named("relid", *id, row, RelationGetDescr(catalog))));
    return !found;
  });
  ExecDropSingleTupleTableSlot(latest);
  table_close(catalog, AccessShareLock);
  return found;
}

}  // namespace

List* hypertables() {
  const std::optional<Oid> catalog = timescale_catalog("hypertable");
  List* tables = NIL;
  if (!catalog) return NIL;
  const auto add = [&](HeapTuple row, TupleDesc columns) {
    const auto name = [&](const char* column) {
      return DatumGetCString(column_named(column, *catalog, row, columns));
    };
    if (const Oid table = get_relname_relid(name("table_name"), get_namespace_oid(name("schema_name"), true)))
      tables = lappend_oid(tables, table);
  };
  // This snapshot takes no predicate lock.
  scan_catalog(*catalog, InvalidOid, std::array<ScanKeyData, 0>{}, add, SnapshotSelf);
  return tables;
}

bool is_chunk(Oid table) {
  const List* roots = hypertables();
  bool has_root = false;
  if (roots != NIL)
    scan_catalog(InheritsRelationId, InheritsRelidSeqnoIndexId,
                 std::array{oid_key(Anum_pg_inherits_inhrelid, table)}, [&](HeapTuple row, TupleDesc) {
                   has_root |= list_member_oid(roots, form_of<FormData_pg_inherits>(row)->inhparent);
                 });
  return has_root;
}

bool belongs_to_timescale(Oid table) { return list_member_oid(hypertables(), table) || is_chunk(table); }

const char* timescale_refusal() {
  const char* version = "";
  scan_catalog(ExtensionRelationId, ExtensionOidIndexId,
               std::array{oid_key(Anum_pg_extension_oid, timescale_extension())},
               [&](HeapTuple row, TupleDesc columns) {
                 version = text_column(row, columns, Anum_pg_extension_extversion);
               });
  char* rest = nullptr;
  const int64 major = strtol(version, &rest, 10);
  const int64 minor = *rest == '.' ? strtol(rest + 1, nullptr, 10) : 0;
  if (std::pair(major, minor) >= oldest_release) return nullptr;
  return psprintf("a hypertable needs TimescaleDB %d.%d or later, and this is %s", oldest_release.first,
                  oldest_release.second, version);
}

void require_chunk_rights(Oid table) {
  if (!list_member_oid(hypertables(), table)) return;
  const Oid owner = owner_of(table);
  if (DatumGetBool(OidFunctionCall3(F_HAS_SCHEMA_PRIVILEGE_OID_OID_TEXT, ObjectIdGetDatum(owner),
                                    ObjectIdGetDatum(extension_schema()), CStringGetTextDatum("USAGE"))))
    return;
  ereport(
      ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
      errmsg("the owner of hypertable %s needs USAGE on schema itemsets while a stream follows it",
             qualified_name(table)),
      errdetail("TimescaleDB copies the stream's triggers to each new chunk as that role."),
      errhint("GRANT USAGE ON SCHEMA itemsets TO %s;", quote_identifier(GetUserNameFromId(owner, false))));
}

void require_timescale_at_work() {
  for (const char* setting : {"timescaledb.restoring", "timescaledb.disable_load"}) {
    const char* value = GetConfigOption(setting, true, false);
    if (bool is_on = false; value != nullptr && parse_bool(value, &is_on) && is_on)
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("a stream cannot read a hypertable while %s is on", setting));
  }
}

bool was_recompressed(const List* tables) {
  return has_newer_entry("chunk", tables) || has_newer_entry("compression_settings", tables);
}

}  // namespace itemsets::stream
