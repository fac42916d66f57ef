// A chunk is a run of keys, and an empty chunk means "everything". A key is its number of fields in one byte,
// then for each field its type and its serialized datum.
#include <array>

#include "stream/change_log.hpp"
#include "stream/identity.hpp"
#include "stream/worker.hpp"

extern "C" {
#include <access/heapam.h>
#include <access/tableam.h>
#include <catalog/indexing.h>
#include <executor/tuptable.h>
#include <utils/datum.h>
}

namespace itemsets::stream {

struct Note {
  StreamId stream;
  bool wakes_worker;
  bool everything;
  List* chunks;   // of StringInfo
  int last_size;  // of the key that ends the last chunk
  StringInfoData key;
};

namespace {

constexpr int kChunkBytes = 7000;  // a row of the log fits a page, and is never toasted
constexpr int kMaxChunks = 300;
constexpr int kMaxPendingFields = 500000;  // past this, reading the window again is no slower

List* notes = NIL;
bool listening = false;
bool wake_at_commit = false;

void insert_chunk(Relation log, StreamId stream, const char* data, int size) {
  std::array values = {Int64GetDatum(stream), PointerGetDatum(cstring_to_text_with_len(data, size))};
  std::array<bool, 2> nulls = {};
  CatalogTupleInsert(log, heap_form_tuple(RelationGetDescr(log), values.data(), nulls.data()));
}

void write_notes() {
  if (notes == NIL) return;
  // The transaction may have dropped the stream, or the extension, after it wrote.
  Relation log = try_table_open(own_relation("stream_log"), RowExclusiveLock);
  if (log == nullptr) return;
  // None is left by now, and PostgreSQL asserts one for writing to a table that has a TOAST table.
  PushActiveSnapshot(GetTransactionSnapshot());
  for (const Note* note : Each<Note>(notes)) {
    if (key_file(note->stream) == InvalidOid) continue;
    if (note->everything) insert_chunk(log, note->stream, "", 0);
    for (const StringInfoData* chunk : Each<StringInfoData>(note->chunks))
      insert_chunk(log, note->stream, chunk->data, chunk->len);
    wake_at_commit = wake_at_commit || note->wakes_worker;
  }
  PopActiveSnapshot();
  table_close(log, NoLock);
  if (wake_at_commit) attach_worker_slots();
}

void on_transaction_event(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE) return write_notes();
  if (wake_at_commit && event == XACT_EVENT_COMMIT) wake_worker();
  wake_at_commit = false;
  notes = NIL;
}

void listen_to_transactions() {
  if (!listening) RegisterXactCallback(on_transaction_event, nullptr);
  listening = true;
}

Note* find_note(StreamId stream) {
  for (Note* note : Each<Note>(notes))
    if (note->stream == stream) return note;
  return nullptr;
}

// False if the field is too long to log.
bool append_field(StringInfo key, TupleTableSlot* row, int column, Oid type) {
  const auto* attribute = TupleDescAttr(row->tts_tupleDescriptor, column - 1);
  bool is_null = false;
  Datum value = slot_getattr(row, column, &is_null);
  if (!is_null && attribute->attlen == -1) value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
  const size_t size = datumEstimateSpace(value, is_null, attribute->attbyval, attribute->attlen);
  if (key->len + sizeof(type) + size > kChunkBytes) return false;
  appendBinaryStringInfo(key, reinterpret_cast<const char*>(&type), sizeof(type));
  enlargeStringInfo(key, static_cast<int>(size));
  char* end = key->data + key->len;
  datumSerialize(value, is_null, attribute->attbyval, attribute->attlen, &end);
  key->len += static_cast<int>(size);
  return true;
}

// Calls visit(row, chunk) for the stream's rows that the active snapshot sees, until it returns false.
//
// An MVCC scan would make a SERIALIZABLE reader conflict with every writer, whatever baskets they touch.
template <class Visit>
void scan_log(StreamId stream, const Visit& visit) {
  Relation log = table_open(own_relation("stream_log"), AccessShareLock);
  SnapshotData not_dead = {};
  InitNonVacuumableSnapshot(not_dead, GlobalVisTestFor(log));
  ScanKeyData key = stream_key(stream);
  SysScanDesc scan = begin_scan(log, &not_dead, 1, &key);
  while (HeapTuple row = systable_getnext(scan)) {
    CHECK_FOR_INTERRUPTS();
    if (!table_tuple_satisfies_snapshot(log, scan->slot, GetActiveSnapshot())) continue;
    bool is_null = false;
    if (!visit(&row->t_self, DatumGetByteaPP(heap_getattr(row, 2, RelationGetDescr(log), &is_null)))) break;
  }
  systable_endscan(scan);
  table_close(log, NoLock);  // or a rewrite could move the rows that were visited
}

// Adds the chunk's fields as text. False if the keys do not say what changed.
bool decode_chunk(char* data, size_t size, int width, ArrayBuildState* fields) {
  for (const char* end = data + size; data < end;) {
    if (*data++ != width) return false;
    for (int i = 0; i < width; ++i) {
      Oid type = InvalidOid;
      memcpy(&type, data, sizeof(type));
      data += sizeof(type);
      if (!can_log_type(type)) return false;
      bool is_null = false;
      Datum value = datumRestore(&data, &is_null);
      Oid output = InvalidOid;
      bool is_varlena = false;
      getTypeOutputInfo(type, &output, &is_varlena);
      if (!is_null) value = CStringGetTextDatum(OidOutputFunctionCall(output, value));
      accumArrayResult(fields, value, is_null, TEXTOID, CurrentMemoryContext);
    }
  }
  return size > 0 && fields->nelems <= kMaxPendingFields;
}

}  // namespace

Note* note_for(StreamId stream, bool wakes_worker) {
  listen_to_transactions();
  Note* note = find_note(stream);
  if (note == nullptr) {
    MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
    note = allocate<Note>();
    note->stream = stream;
    initStringInfo(&note->key);
    notes = lappend(notes, note);
    MemoryContextSwitchTo(caller);
  }
  note->wakes_worker = note->wakes_worker || wakes_worker;
  return note;
}

void note_everything(Note* note) {
  note->everything = true;
  note->chunks = NIL;
}

void note_key(Note* note, TupleTableSlot* row, const int16* columns, const Oid* types, int width) {
  if (note->everything) return;
  StringInfo key = &note->key;
  resetStringInfo(key);
  appendStringInfoCharMacro(key, static_cast<char>(width));
  for (int i = 0; i < width; ++i)
    if (!append_field(key, row, columns[i], types[i])) return note_everything(note);

  auto* chunk = note->chunks == NIL ? nullptr : static_cast<StringInfo>(llast(note->chunks));
  // The lines of a basket mostly come together.
  if (chunk != nullptr && note->last_size == key->len &&
      memcmp(chunk->data + chunk->len - key->len, key->data, key->len) == 0)
    return;
  if (chunk == nullptr || chunk->len + key->len > kChunkBytes) {
    if (list_length(note->chunks) == kMaxChunks) return note_everything(note);
    MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
    chunk = makeStringInfo();
    note->chunks = lappend(note->chunks, chunk);
    MemoryContextSwitchTo(caller);
  }
  appendBinaryStringInfo(chunk, key->data, key->len);
  note->last_size = key->len;
}

bool can_log_type(Oid type) {
  const char kind = get_typtype(type);
  return kind == TYPTYPE_ENUM || (kind == TYPTYPE_BASE && !type_is_array(type));
}

bool has_changes(StreamId stream) {
  bool found = find_note(stream) != nullptr;
  if (!found) scan_log(stream, [&](ItemPointer, bytea*) { return !(found = true); });
  return found;
}

// (stream, width) -> the fields of the changed keys, one key after another; NULL if anything may have
// changed.
SQL_FUNCTION(itemsets_changed_keys) {
  require_engine(fcinfo);
  const StreamId stream = PG_GETARG_INT64(0);
  const int width = PG_GETARG_INT32(1);
  ArrayBuildState* fields = initArrayResult(TEXTOID, CurrentMemoryContext, false);
  bool known = true;
  if (const Note* note = find_note(stream)) {
    known = !note->everything;
    for (const StringInfoData* chunk : Each<StringInfoData>(note->chunks))
      known = known && decode_chunk(chunk->data, chunk->len, width, fields);
  }
  scan_log(stream, [&](ItemPointer, bytea* chunk) {
    return known = known && decode_chunk(VARDATA_ANY(chunk), VARSIZE_ANY_EXHDR(chunk), width, fields);
  });
  if (!known) PG_RETURN_NULL();
  return makeArrayResult(fields, CurrentMemoryContext);
}

SQL_FUNCTION(itemsets_wake_at_commit) {
  require_engine(fcinfo);
  attach_worker_slots();
  listen_to_transactions();
  wake_at_commit = true;
  PG_RETURN_VOID();
}

SQL_FUNCTION(itemsets_log_rows) {
  require_engine(fcinfo);
  ArrayBuildState* rows = initArrayResult(TIDOID, CurrentMemoryContext, false);
  scan_log(PG_GETARG_INT64(0), [&](ItemPointer row, bytea*) {
    accumArrayResult(rows, PointerGetDatum(row), false, TIDOID, CurrentMemoryContext);
    return true;
  });
  return makeArrayResult(rows, CurrentMemoryContext);
}

// Unlike DELETE it reads nothing, so a SERIALIZABLE refresh conflicts with no writer through the log.
SQL_FUNCTION(itemsets_delete_log_rows) {
  require_engine(fcinfo);
  Relation log = table_open(own_relation("stream_log"), RowExclusiveLock);
  ArrayIterator rows = array_create_iterator(PG_GETARG_ARRAYTYPE_P(0), 0, nullptr);
  Datum row = 0;
  bool is_null = false;
  while (array_iterate(rows, &row, &is_null)) {
    CHECK_FOR_INTERRUPTS();
    if (!is_null) simple_heap_delete(log, reinterpret_cast<ItemPointer>(DatumGetPointer(row)));
  }
  table_close(log, NoLock);
  PG_RETURN_VOID();
}

}  // namespace itemsets::stream
