// Reading and emptying the log of changed keys, which capture/notes.cpp writes.
#pragma once

#include <algorithm>

#include "stream/store/tables.hpp"

namespace itemsets::stream {

struct LogRow {
  int64 writer;  // a transaction, all of whose rows appear at once
  Oid table;
  Datum keys;
};

// Calls visit(row) for the stream's rows that the active snapshot sees, until it returns false.
template <class Visit>
void scan_log(Oid stream, const Visit& visit) {
  Relation log = table_open(own_relation(log_table), AccessShareLock);
  std::array keys = {oid_key(1, stream)};
  scan_rows(log, GetActiveSnapshot(), keys, [&](HeapTuple row) {
    return visit(LogRow{DatumGetInt64(column_of(log, row, log_writer)),
                        DatumGetObjectId(column_of(log, row, log_source)), column_of(log, row, log_keys)});
  });
  // Or a VACUUM FULL would wait for this transaction, and every sale for that.
  table_close(log, AccessShareLock);
}

// The writers ascend. Sales that were logged by others since stay pending.
inline void delete_logged(Oid stream, std::span<const int64> writers) {
  Relation log = table_open(own_relation(log_table), RowExclusiveLock);
  std::array keys = {oid_key(1, stream)};
  delete_rows(log, keys, [&](HeapTuple row) {
    return std::ranges::binary_search(writers, DatumGetInt64(column_of(log, row, log_writer)));
  });
  table_close(log, NoLock);
}

}  // namespace itemsets::stream
