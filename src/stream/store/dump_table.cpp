// The access method of the tables through which history gets into a dump and out of it. Such a table is an
// empty heap, except that a read-only transaction, as pg_dump's is, finds history there, and that an inserted
// row goes to the store. So DELETE, UPDATE and ALTER TABLE find nothing to work on.
#include "stream/store/dump.hpp"

extern "C" {
#include <access/tableam.h>
#include <executor/tuptable.h>
#include <replication/walsender.h>
}

namespace itemsets::stream {
namespace {

const TableAmRoutine& heap() { return *GetHeapamTableAmRoutine(); }

struct HistoryScan : TableScanDescData {
  Tuplestorestate* rows;
  TupleTableSlot* row;
};

// Other scans, such as that of ANALYZE, are the heap's.
bool is_sequential(uint32 flags) { return (flags & SO_TYPE_SEQSCAN) != 0; }

// The heap would take an invalid position for a request to grow.
void give_position(Relation table, TupleTableSlot* row) {
  row->tts_tableOid = RelationGetRelid(table);
  ItemPointerSet(&row->tts_tid, 0, FirstOffsetNumber);
}

TableScanDesc begin_scan(Relation table, Snapshot snapshot, int key_count, ScanKeyData* keys,
                         ParallelTableScanDesc parallel, uint32 flags) {
  if (!is_sequential(flags)) return heap().scan_begin(table, snapshot, key_count, keys, parallel, flags);
  auto* scan = allocate<HistoryScan>();
  scan->rs_rd = table;
  scan->rs_snapshot = snapshot;
  scan->rs_flags = flags;
  scan->rows = tuplestore_begin_heap(true, false, work_mem);
  scan->row = MakeSingleTupleTableSlot(RelationGetDescr(table), &TTSOpsMinimalTuple);
  // A new subscription copies in a read-only transaction too.
  if (XactReadOnly && !am_walsender && parallel == nullptr) list_history(table, scan->rows);
  return scan;
}

bool next_row(TableScanDesc base, ScanDirection direction, TupleTableSlot* row) {
  const auto* scan = static_cast<HistoryScan*>(base);
  ExecClearTuple(row);
  if (!tuplestore_gettupleslot(scan->rows, !ScanDirectionIsBackward(direction), false, scan->row))
    return false;
  give_position(scan->rs_rd, ExecCopySlot(row, scan->row));
  ExecClearTuple(scan->row);
  return true;
}

void restart_scan(TableScanDesc base, auto... options) {
  if (!is_sequential(base->rs_flags)) return heap().scan_rescan(base, options...);
  tuplestore_rescan(static_cast<HistoryScan*>(base)->rows);
}

void end_scan(TableScanDesc base) {
  if (!is_sequential(base->rs_flags)) return heap().scan_end(base);
  const auto* scan = static_cast<HistoryScan*>(base);
  ExecDropSingleTupleTableSlot(scan->row);
  tuplestore_end(scan->rows);
  if ((scan->rs_flags & SO_TEMP_SNAPSHOT) != 0) UnregisterSnapshot(scan->rs_snapshot);
}

void insert_one(Relation table, TupleTableSlot* row, auto... /*options*/) {
  load_history(table, row);
  give_position(table, row);
}

void insert_many(Relation table, TupleTableSlot** rows, int count, auto... /*options*/) {
  for (TupleTableSlot* row : std::span(rows, count)) insert_one(table, row);
}

// Asked whenever a table is made or altered.
bool needs_toast(Relation table) {
  require_dump_columns(table);
  return false;
}

template <class Result>
Result refuse(Relation table, auto... /*arguments*/) {
  ereport(
      ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
      errmsg("table \"%s\" only carries a stream's history through a dump", RelationGetRelationName(table)));
}

TableAmRoutine dump_methods() {
  TableAmRoutine methods = heap();
  methods.scan_begin = begin_scan;
  methods.scan_getnextslot = next_row;
  methods.scan_rescan = restart_scan;
  methods.scan_end = end_scan;
  methods.tuple_insert = insert_one;
  methods.multi_insert = insert_many;
  methods.tuple_fetch_row_version = refuse<bool>;
  methods.relation_needs_toast_table = needs_toast;
  // The heap's own would take a sequential scan for theirs.
  methods.relation_copy_for_cluster = [](auto...) {};
  methods.index_build_range_scan = refuse<double>;
  return methods;
}

}  // namespace

SQL_FUNCTION(itemsets_dump_methods) {
  static const TableAmRoutine methods = dump_methods();
  PG_RETURN_POINTER(&methods);
}

}  // namespace itemsets::stream
