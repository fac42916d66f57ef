#include "stream/identity.hpp"

extern "C" {
#include <catalog/pg_namespace.h>
#include <utils/guc.h>
#include <utils/varlena.h>
}

namespace itemsets::stream {
namespace {

// Stands for the stream's own schema, so that the path follows a rename, or a copy for another tenant.
constexpr const char* own_schema = "$stream";

constexpr auto neutral_settings = std::to_array<std::pair<const char*, const char*>>({
    {"search_path", "pg_catalog, pg_temp"},
    {"IntervalStyle", "postgres"},
    {"extra_float_digits", "1"},
    {"bytea_output", "hex"},
    {"xmlbinary", "base64"},
    {"xmloption", "content"},
    {"array_nulls", "on"},
    {"standard_conforming_strings", "on"},
    {"transform_null_equals", "off"},
    {"quote_all_identifiers", "off"},
    {"gin_fuzzy_search_limit", "0"},
    {"row_security", "off"},
    {"enable_partition_pruning", "on"},
    {"jit", "off"},
    {"debug_print_parse", "off"},
    {"debug_print_rewritten", "off"},
    {"debug_print_plan", "off"},
});

// Without these, TimescaleDB's compressed chunks look empty. Release 2.31 renamed the first to the second.
constexpr std::array timescale_switches = {"timescaledb.enable_columnarscan",
                                           "timescaledb.debug_enable_columnarscan",
                                           "timescaledb.enable_optimizations"};

}  // namespace

Caller become(Oid role) {
  Caller caller = {};
  GetUserIdAndSecContext(&caller.role, &caller.security_context);
  SetUserIdAndSecContext(
      role, caller.security_context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
  caller.settings_level = NewGUCNestLevel();
  for (const auto& [name, value] : neutral_settings) use_setting(name, value);
  for (const char* name : timescale_switches)
    if (GetConfigOption(name, true, false) != nullptr) use_setting(name, "on");
  return caller;
}

void return_to(const Caller& caller) {
  AtEOXact_GUC(false, caller.settings_level);
  SetUserIdAndSecContext(caller.role, caller.security_context);
}

Caller become_owner(const Stream& stream) {
  const Caller caller = become(stream.owner);
  if (!stream.is_owned_by(caller.role)) use_setting("client_min_messages", "error");
  use_time_zone(stream.definition);
  return caller;
}

void use_time_zone(const Definition& definition) {
  use_setting("TimeZone", definition.text(arg::time_zone));
  use_setting("DateStyle", psprintf("ISO, %s", definition.text(arg::date_order)));
}

void use_locale(const Definition& definition, bool is_needed) {
  for (const Argument setting : arguments(arg::default_text_search_config)) {
    const char* name = info_of(setting).name;
    const char* value = definition.text(setting);
    if (strcmp(GetConfigOption(name, false, false), value) == 0) continue;
    if (set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, DEBUG5, false) ==
            0 &&
        is_needed)
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("the stream was made with %s \"%s\", which this server lacks", name, value),
              errhint("Provide it, or give the stream's foreign table another: ALTER FOREIGN TABLE ... "
                      "OPTIONS (SET %s '...').",
                      name));
  }
}

const char* search_path_of(const Definition& definition, Oid schema) {
  List* names = NIL;
  SplitIdentifierString(pstrdup(definition.text(arg::search_path)), ',', &names);
  const char* path = "pg_catalog";
  for (const char* name : each<char>(names))
    path = joined(path, quote_identifier(strcmp(name, own_schema) == 0 ? get_namespace_name(schema) : name));
  return joined(path, "pg_temp");
}

void remember_settings(Definition& definition, Oid schema) {
  const char* path = nullptr;
  for (const Oid id : each_oid(fetch_search_path(false)))
    if (id != PG_CATALOG_NAMESPACE && !isAnyTempNamespace(id))
      path = joined(path, id == schema ? own_schema : quote_identifier(get_namespace_name(id)));
  definition.set(arg::search_path, path == nullptr ? "" : path);
  definition.set(arg::date_order, DateOrder == DATEORDER_DMY   ? "DMY"
                                  : DateOrder == DATEORDER_YMD ? "YMD"
                                                               : "MDY");
  for (const Argument setting : arguments(arg::default_text_search_config))
    definition.set(setting, pstrdup(GetConfigOption(info_of(setting).name, false, false)));
}

bool is_interruption(const ErrorData* error) {
  const int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);
  return category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK ||
         error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE;
}

const char* public_message(const Stream& stream, int sqlstate, const char* message) {
  switch (ERRCODE_TO_CATEGORY(sqlstate)) {
    case ERRCODE_OPERATOR_INTERVENTION:
    case ERRCODE_TRANSACTION_ROLLBACK:
    case ERRCODE_INSUFFICIENT_RESOURCES:
    case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
      return message;
    default:
      if (sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE) return message;
      return psprintf("stream \"%s\" cannot read its source; its owner sees why in itemsets.streams",
                      stream.name);
  }
}

void hide_values(const Stream& stream, ErrorData* error) {
  const char* message = public_message(stream, error->sqlerrcode, error->message);
  if (message != error->message) error->hint = nullptr;
  error->message = const_cast<char*>(message);
  error->detail = error->context = error->internalquery = nullptr;
  error->internalpos = 0;
}

}  // namespace itemsets::stream
