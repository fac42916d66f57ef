// Who runs what. The engine, in SQL, runs as the extension's owner and touches only the extension's tables
// and built-in types. Whatever reads the source runs as the stream's owner.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// Calls itemsets._do_<action>(caller, the caller's schemas, arguments) under fixed settings. Every such
// function checks the caller's rights itself.
NullableDatum call_engine(const char* action, const char* json_arguments, Oid result_type);

// For functions that only the engine may call, whatever has been granted on them.
void require_engine(FunctionCallInfo fcinfo);

}  // namespace itemsets::stream
