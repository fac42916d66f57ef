#include "pg/guarded_setting.hpp"

#include <cstring>

#include "pg/postgres.hpp"

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/table.h>
#include <access/xact.h>
#include <catalog/pg_db_role_setting.h>
#include <storage/fd.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/guc.h>
#include <utils/rel.h>
}

namespace itemsets::pg {
namespace {

// The server keeps the value whose source ranks highest. A parallel query of a server that is too old to
// allow this must fail, rather than run without the setting.
void apply(const char* name, const char* value, GucSource source) {
  set_config_option(name, value, PGC_SUSET, source, GUC_ACTION_SET, true,
                    IsInParallelMode() ? ERROR : WARNING, false);
}

// `assignment` is "name=value".
void apply_if_named(const char* name, const char* assignment, GucSource source) {
  char* named = nullptr;
  char* value = nullptr;
  ParseLongOption(assignment, &named, &value);
  if (value != nullptr && pg_strcasecmp(named, name) == 0) apply(name, value, source);
}

void apply_configuration_files(const char* name) {
  ConfigVariable* first = nullptr;
  ConfigVariable* last = nullptr;
  // An ordinary role must not see the text of a syntax error.
  if (!ParseConfigFile(ConfigFileName, true, nullptr, 0, 0, LOG_SERVER_ONLY, &first, &last) ||
      !ParseConfigFile(psprintf("%s/%s", DataDir, PG_AUTOCONF_FILENAME), false, nullptr, 0, 0,
                       LOG_SERVER_ONLY, &first, &last))
    ereport(ERROR, errcode(ERRCODE_CONFIG_FILE_ERROR),
            errmsg("could not read \"%s\" from the server's configuration files", name));
  for (const ConfigVariable* line = first; line != nullptr; line = line->next)
    if (line->name != nullptr && pg_strcasecmp(line->name, name) == 0) apply(name, line->value, PGC_S_FILE);
  FreeConfigVariables(first);
}

// The postmaster notes its arguments in a file, each in double quotes.
void apply_command_line(const char* name) {
  FILE* file = AllocateFile("postmaster.opts", "r");
  if (file == nullptr) return;
  StringInfoData arguments;
  initStringInfo(&arguments);
  for (int byte = 0; (byte = fgetc(file)) != EOF;) appendStringInfoChar(&arguments, static_cast<char>(byte));
  FreeFile(file);
  for (char* rest = arguments.data; const char* argument = strsep(&rest, "\"");) {
    const bool has_flag = strncmp(argument, "--", 2) == 0 || strncmp(argument, "-c", 2) == 0;
    apply_if_named(name, has_flag ? argument + 2 : argument, PGC_S_ARGV);
  }
}

void apply_catalog_row(const char* name, Oid database, Oid role, GucSource source) {
  ScanKeyData keys[2];
  ScanKeyInit(&keys[0], Anum_pg_db_role_setting_setdatabase, BTEqualStrategyNumber, F_OIDEQ,
              ObjectIdGetDatum(database));
  ScanKeyInit(&keys[1], Anum_pg_db_role_setting_setrole, BTEqualStrategyNumber, F_OIDEQ,
              ObjectIdGetDatum(role));
  Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
  SysScanDesc scan = systable_beginscan(catalog, DbRoleSettingDatidRolidIndexId, true, nullptr, 2, keys);
  bool is_null = true;
  Datum list = 0;
  if (HeapTuple row = systable_getnext(scan))
    list = heap_getattr(row, Anum_pg_db_role_setting_setconfig, RelationGetDescr(catalog), &is_null);
  if (!is_null) {
    ArrayIterator assignments = array_create_iterator(DatumGetArrayTypeP(list), 0, nullptr);
    for (Datum assignment = 0; array_iterate(assignments, &assignment, &is_null);)
      if (!is_null) apply_if_named(name, TextDatumGetCString(assignment), source);
  }
  systable_endscan(scan);
  table_close(catalog, AccessShareLock);
}

}  // namespace

bool was_set_before_loading(const char* name) {
  return (GetConfigOptionFlags(name, true) & GUC_CUSTOM_PLACEHOLDER) != 0;
}

void restore_configured_value(const char* name) {
  // Before there is a database, no role has had a say.
  if (!OidIsValid(MyDatabaseId)) return;
  apply_configuration_files(name);
  apply_command_line(name);
  if (!IsTransactionState()) return;
  const Oid role = GetAuthenticatedUserId();
  apply_catalog_row(name, InvalidOid, InvalidOid, PGC_S_GLOBAL);
  apply_catalog_row(name, MyDatabaseId, InvalidOid, PGC_S_DATABASE);
  apply_catalog_row(name, InvalidOid, role, PGC_S_USER);
  apply_catalog_row(name, MyDatabaseId, role, PGC_S_DATABASE_USER);
}

}  // namespace itemsets::pg
