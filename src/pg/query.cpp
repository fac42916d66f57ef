#include "pg/query.hpp"

extern "C" {
#include <executor/executor.h>
#include <utils/guc.h>
#include <utils/snapmgr.h>
}

namespace itemsets::pg {

void use_setting(const char* name, const char* value) {
  if (strcmp(GetConfigOption(name, false, false), value) != 0)
    set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

TupleDesc execute(PlannedStmt* plan, const char* sql, ParamListInfo parameters, DestReceiver* receiver) {
  QueryDesc* run =
      CreateQueryDesc(plan, sql, GetActiveSnapshot(), InvalidSnapshot, receiver, parameters, nullptr, 0);
  ExecutorStart(run, 0);
#if PG_VERSION_NUM >= 180000
  ExecutorRun(run, ForwardScanDirection, 0);
#else
  ExecutorRun(run, ForwardScanDirection, 0, true);
#endif
  TupleDesc columns = CreateTupleDescCopy(run->tupDesc);
  ExecutorFinish(run);
  ExecutorEnd(run);
  FreeQueryDesc(run);
  return columns;
}

}  // namespace itemsets::pg
