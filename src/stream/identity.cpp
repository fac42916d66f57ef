#include <array>
#include <utility>

#include "pg/miner_cache.hpp"
#include "stream/identity.hpp"

extern "C" {
#include <executor/spi.h>
#include <executor/tstoreReceiver.h>
#include <nodes/params.h>
#include <tcop/tcopprot.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

// Nothing that the caller has set may change what a stream stores or answers. nullptr is the default.
constexpr std::array<std::pair<const char*, const char*>, 19> kEngineSettings = {{
    {"search_path", "pg_catalog, pg_temp"},
    {"TimeZone", "UTC"},
    {"DateStyle", "ISO, YMD"},
    {"IntervalStyle", "postgres"},
    {"extra_float_digits", "1"},
    {"bytea_output", "hex"},
    {"array_nulls", "on"},
    {"standard_conforming_strings", "on"},
    {"transform_null_equals", "off"},
    {"quote_all_identifiers", "off"},
    {"row_security", "off"},
    {"jit", "off"},
    {"plan_cache_mode", "force_generic_plan"},
    {"default_text_search_config", nullptr},
    {"lc_monetary", nullptr},
    {"lc_numeric", nullptr},
    {"lc_time", nullptr},
    {"timezone_abbreviations", nullptr},
    {"itemsets.exact_closed_limit", nullptr},  // so that _use_database_limit ends with the call
}};

void set_until_return(const char* name, const char* value) {
  set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

// After an error, the abort of the transaction or savepoint restores the user and the settings.
template <class Body>
void run_as(Oid user, int restrictions, const Body& body) {
  Oid caller = InvalidOid;
  int context = 0;
  GetUserIdAndSecContext(&caller, &context);
  SetUserIdAndSecContext(user, context | SECURITY_LOCAL_USERID_CHANGE | restrictions);
  const int settings_level = NewGUCNestLevel();
  body();
  AtEOXact_GUC(false, settings_level);
  SetUserIdAndSecContext(caller, context);
}

Oid function_owner(Oid function) {
  return GetSysCacheOid1(PROCOID, Anum_pg_proc_proowner, ObjectIdGetDatum(function));
}

// The engine's stack would bury an error's message, and its queries name baskets that the caller may not see.
NullableDatum invoke(FunctionCallInfo call, bool shows_stack) {
  MemoryContext memory = CurrentMemoryContext;
  NullableDatum result = {};
  pg::keep_miners(true);
  PG_TRY();
  {
    result = {FunctionCallInvoke(call), call->isnull};
  }
  PG_CATCH();
  {
    pg::keep_miners(false);
    MemoryContextSwitchTo(memory);
    ErrorData* error = CopyErrorData();
    FlushErrorState();
    if (!shows_stack) {
      error->context = error->internalquery = nullptr;
      error->internalpos = 0;
    }
    ReThrowError(error);
  }
  PG_END_TRY();
  pg::keep_miners(false);
  return result;
}

NullableDatum enter_engine(const char* action, Datum arguments, Oid result_type) {
  const std::array<Oid, 3> types = {OIDOID, NAMEARRAYOID, JSONBOID};
  const Oid function = GetSysCacheOid3(
      PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(psprintf("_do_%s", action)),
      PointerGetDatum(buildoidvector(types.data(), types.size())), ObjectIdGetDatum(extension_schema()));
  if (!OidIsValid(function) || get_func_rettype(function) != result_type)
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION), errmsg("streams have no action \"%s\"", action));

  FmgrInfo callee;
  fmgr_info(function, &callee);
  auto* call = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(types.size())));
  InitFunctionCallInfoData(*call, &callee, types.size(), InvalidOid, nullptr, nullptr);
  call->args[0].value = ObjectIdGetDatum(GetUserId());
  call->args[1].value = OidFunctionCall1(F_CURRENT_SCHEMAS, BoolGetDatum(false));
  call->args[2].value = arguments;

  if (strcmp(action, "refresh") == 0) pg::expect_more_refreshes();
  const bool shows_stack = superuser() && client_min_messages <= LOG;
  NullableDatum result = {};
  run_as(function_owner(function), 0, [&] {
    for (const auto& [name, value] : kEngineSettings) set_until_return(name, value);
    result = invoke(call, shows_stack);
  });
  return result;
}

// Calls body(argument 2, argument 1) as the role of argument 0.
template <class Body>
void as_owner(FunctionCallInfo fcinfo, const Body& body) {
  require_engine(fcinfo);
  run_as(PG_GETARG_OID(0), SECURITY_RESTRICTED_OPERATION, [&] {
    set_until_return("enable_nestloop", "on");
    body(TextDatumGetCString(PG_GETARG_DATUM(2)), TextDatumGetCString(PG_GETARG_DATUM(1)));
  });
}

// The query's own names are looked up on the engine's path. The stream's, where others may be able to create
// a closer match, serves only the bodies of the source's functions.
void run_query(const char* text, const char* search_path, ParamListInfo parameters, DestReceiver* receiver) {
  Query* query = linitial_node(
      Query, pg_analyze_and_rewrite_fixedparams(linitial_node(RawStmt, pg_parse_query(text)), text,
                                                &parameters->params[0].ptype, 1, nullptr));
  set_until_return("search_path", search_path);
  QueryDesc* run = CreateQueryDesc(pg_plan_query(query, text, CURSOR_OPT_PARALLEL_OK, parameters), text,
                                   GetActiveSnapshot(), InvalidSnapshot, receiver, parameters, nullptr, 0);
  ExecutorStart(run, 0);
#if PG_VERSION_NUM >= 180000
  ExecutorRun(run, ForwardScanDirection, 0);
#else
  ExecutorRun(run, ForwardScanDirection, 0, true);
#endif
  ExecutorFinish(run);
  ExecutorEnd(run);
  FreeQueryDesc(run);
}

}  // namespace

void require_engine(FunctionCallInfo fcinfo) {
  if (GetUserId() != function_owner(fcinfo->flinfo->fn_oid) && !superuser())
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("permission denied for function %s", get_func_name(fcinfo->flinfo->fn_oid)));
}

NullableDatum call_engine(const char* action, const char* json_arguments, Oid result_type) {
  return enter_engine(action, DirectFunctionCall1(jsonb_in, CStringGetDatum(json_arguments)), result_type);
}

// (action, arguments, a NULL of the result's type): how the public functions reach the engine.
SQL_FUNCTION(itemsets_enter) {
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) PG_RETURN_NULL();
  const NullableDatum result = enter_engine(TextDatumGetCString(PG_GETARG_DATUM(0)), PG_GETARG_DATUM(1),
                                            get_fn_expr_rettype(fcinfo->flinfo));
  fcinfo->isnull = result.isnull;
  return result.value;
}

// (owner, search path, query, its $1) -> its rows, under the active snapshot.
SQL_FUNCTION(itemsets_query_as) {
  const ReturnSetInfo* rows = begin_rows(fcinfo);
  ParamListInfo parameters = makeParamList(1);
  parameters->params[0] = {PG_GETARG_DATUM(3), false, PARAM_FLAG_CONST, TEXTARRAYOID};
  DestReceiver* receiver = CreateDestReceiver(DestTuplestore);
  SetTuplestoreDestReceiverParams(receiver, rows->setResult, rows->econtext->ecxt_per_query_memory, true,
                                  rows->setDesc, "a stream's query returned unexpected types");
  as_owner(fcinfo, [&](const char* query, const char* search_path) {
    run_query(query, search_path, parameters, receiver);
  });
  return 0;
}

// (owner, search path, command)
SQL_FUNCTION(itemsets_command_as) {
  as_owner(fcinfo, [](const char* command, const char* search_path) {
    set_until_return("search_path", search_path);
    SPI_connect();
    const int status = SPI_execute(command, false, 0);
    if (status < 0) elog(ERROR, "could not run a stream's statement: %s", SPI_result_code_string(status));
    SPI_finish();
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::stream
