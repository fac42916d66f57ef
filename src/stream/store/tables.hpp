// Access to the extension's two private tables, below SQL, so that no role needs a right on them.
#pragma once

#include "stream/backend.hpp"

extern "C" {
#include <access/heapam.h>
#include <access/tableam.h>
#include <catalog/index.h>
#include <catalog/indexing.h>
#include <executor/executor.h>
}

namespace itemsets::stream {

inline constexpr const char* log_table = "stream_log";
inline constexpr const char* store_table = "stream_store";

// The first column of both is the stream.
enum LogColumn { log_writer = 2, log_source, log_keys };
enum StoreColumn { store_shelf = 2, store_slot, store_group, store_record };

// Logical decoding does not see the row, so no publication carries it. Needs an active snapshot.
template <size_t Count>
void insert_row(Relation table, std::array<Datum, Count> values) {
  std::array<bool, Count> nulls = {};
  HeapTuple row = heap_form_tuple(RelationGetDescr(table), values.data(), nulls.data());
  heap_insert(table, row, GetCurrentCommandId(true), HEAP_INSERT_NO_LOGICAL, nullptr);
  // The columns of an index are the first of its table.
  for (const Oid id : each_oid(RelationGetIndexList(table))) {
    Relation index = index_open(id, RowExclusiveLock);
    if (index->rd_index->indisready)
      index_insert(index, values.data(), nulls.data(), &row->t_self, table, UNIQUE_CHECK_NO, false,
                   BuildIndexInfo(index));
    index_close(index, NoLock);
  }
  heap_freetuple(row);
}

// Calls visit(row) for the matching rows that the snapshot sees, until it returns false.
//
// An MVCC scan would make a SERIALIZABLE reader conflict with every writer, whatever baskets they touch.
template <class Visit>
void scan_rows(Relation table, Snapshot snapshot, std::span<ScanKeyData> keys, const Visit& visit) {
  // An interrupted REINDEX CONCURRENTLY leaves an invalid copy of the index, which lacks rows.
  Oid index = InvalidOid;
  for (const Oid id : each_oid(RelationGetIndexList(table)))
    if (!OidIsValid(index) && get_index_isvalid(id)) index = id;
  SnapshotData not_dead = {};
  InitNonVacuumableSnapshot(not_dead, GlobalVisTestFor(table));
  SysScanDesc scan = systable_beginscan(table, index, OidIsValid(index), &not_dead, keys.size(), keys.data());
  while (HeapTuple row = systable_getnext(scan)) {
    CHECK_FOR_INTERRUPTS();
    if (table_tuple_satisfies_snapshot(table, scan->slot, snapshot) && !visit(row)) break;
  }
  systable_endscan(scan);
}

inline Datum column_of(Relation table, HeapTuple row, int number) {
  bool is_null = false;
  return heap_getattr(row, number, RelationGetDescr(table), &is_null);
}

// Deletes the matching rows, of those that have been committed by now, for which is_doomed(row) holds.
template <class IsDoomed>
void delete_rows(Relation table, std::span<ScanKeyData> keys, const IsDoomed& is_doomed) {
  PushActiveSnapshot(GetLatestSnapshot());
  scan_rows(table, GetActiveSnapshot(), keys, [&](HeapTuple row) {
    if (is_doomed(row)) simple_heap_delete(table, &row->t_self);
    return true;
  });
  PopActiveSnapshot();
}

}  // namespace itemsets::stream
