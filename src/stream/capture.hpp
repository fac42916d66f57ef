// The triggers on a stream's tables. Their arguments are the stream's id and its refresh mode.
//
// One is AFTER INSERT OR DELETE OR UPDATE OF <the key columns>, which also records those columns in a way
// that follows renames and restores. The other is AFTER UPDATE WHEN <a column that the stream reads has
// changed>.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// The first trigger if `insert_flag` is TRIGGER_TYPE_INSERT, the second if it is 0; nullptr if it is missing.
const Trigger* find_trigger(const TriggerDesc* triggers, StreamId stream, int insert_flag);

}  // namespace itemsets::stream
