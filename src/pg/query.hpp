// Running a query that has been analysed and rewritten.
#pragma once

#include "pg/postgres.hpp"

extern "C" {
#include <executor/execdesc.h>
}

namespace itemsets::pg {

// Until the present nest level of settings ends. Backend code.
void use_setting(const char* name, const char* value);

// Under the active snapshot, in parallel where the plan says so. Returns a copy of the columns. Backend code.
TupleDesc execute(PlannedStmt* plan, const char* sql, ParamListInfo parameters, DestReceiver* receiver);

}  // namespace itemsets::pg
