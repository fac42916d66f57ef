// The parts of PostgreSQL that streams use, and the names of a stream's own relations.
//
// Outside pg::guard, this directory holds no object with a destructor, so it calls the backend directly.
#pragma once

#include "pg/postgres.hpp"

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/relation.h>
#include <access/table.h>
#include <access/xact.h>
#include <catalog/namespace.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_type.h>
#include <funcapi.h>
#include <nodes/nodeFuncs.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>
}

namespace itemsets::stream {

using StreamId = int64;

inline Oid extension_schema() { return get_namespace_oid("itemsets", true); }

// InvalidOid if there is none.
inline Oid own_relation(const char* name) { return get_relname_relid(name, extension_schema()); }

// `role` is "lines" or "key".
inline Oid stream_relation(StreamId stream, const char* role) {
  return own_relation(psprintf("stream_" INT64_FORMAT "_%s", stream, role));
}

// The file of the stream's key. InvalidOid if the stream was dropped, or restored without its data.
inline Oid key_file(StreamId stream) {
  HeapTuple key = SearchSysCache1(RELOID, ObjectIdGetDatum(stream_relation(stream, "key")));
  if (!HeapTupleIsValid(key)) return InvalidOid;
  const auto* form = reinterpret_cast<Form_pg_class>(GETSTRUCT(key));
  const Oid file = form->relispopulated ? form->relfilenode : InvalidOid;
  ReleaseSysCache(key);
  return file;
}

// Each of the extension's tables has one index, which begins with the stream's id. An interrupted REINDEX
// CONCURRENTLY leaves an invalid copy beside it, which lacks rows.
inline SysScanDesc begin_scan(Relation table, Snapshot snapshot, int key_count, ScanKey keys) {
  List* indexes = RelationGetIndexList(table);
  Oid index = InvalidOid;
  for (int at = 0; at < list_length(indexes) && !OidIsValid(index); ++at)
    if (get_index_isvalid(list_nth_oid(indexes, at))) index = list_nth_oid(indexes, at);
  list_free(indexes);
  return systable_beginscan(table, index, OidIsValid(index), snapshot, key_count, keys);
}

inline ScanKeyData stream_key(StreamId stream) {
  ScanKeyData key;
  ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_INT8EQ, Int64GetDatum(stream));
  return key;
}

template <class T>
T* allocate() {
  return static_cast<T*>(palloc0(sizeof(T)));
}

// Lets a range-for loop run over a List of pointers.
template <class T>
class Each {
 public:
  struct Iterator {
    const List* list;
    int index;

    T* operator*() const { return static_cast<T*>(list_nth(list, index)); }
    void operator++() { ++index; }
    bool operator!=(const Iterator& other) const { return index != other.index; }
  };

  explicit Each(const List* list) : list_(list) {}

  Iterator begin() const { return {list_, 0}; }
  Iterator end() const { return {list_, list_length(list_)}; }

 private:
  const List* list_;
};

template <class T>
T* copy_of(const T* node) {
  return static_cast<T*>(copyObjectImpl(node));
}

template <class T>
Node* as_node(T* node) {
  return reinterpret_cast<Node*>(node);
}

// PostgreSQL 15 declares tree walkers without parameters, later versions with them.
template <class Context>
auto as_walker(bool (*walker)(Node*, Context*)) {
#if PG_VERSION_NUM >= 160000
  using Walker = bool (*)(Node*, void*);
#else
  using Walker = bool (*)();
#endif
  return reinterpret_cast<Walker>(reinterpret_cast<void (*)()>(walker));
}

inline ReturnSetInfo* begin_rows(FunctionCallInfo fcinfo) {
  InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
  return reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
}

}  // namespace itemsets::stream
