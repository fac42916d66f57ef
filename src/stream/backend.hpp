// The parts of PostgreSQL that streams use.
//
// A function in this directory is backend code, which holds no object with a destructor and may raise an
// error, unless its header says that it runs inside pg::guard().
#pragma once

#include <array>

#include "pg/nodes.hpp"

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/relation.h>
#include <access/table.h>
#include <access/xact.h>
#include <catalog/namespace.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_foreign_table.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_rewrite.h>
#include <catalog/pg_type.h>
#include <common/hashfn.h>
#include <foreign/foreign.h>
#include <funcapi.h>
#include <nodes/nodeFuncs.h>
#include <rewrite/rewriteSupport.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/catcache.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>
}

namespace itemsets::stream {

using pg::as_node, pg::as_walker, pg::copy_of, pg::each, pg::each_oid;

inline char* c_string(Datum value) { return TextDatumGetCString(value); }

inline Oid extension_schema() { return get_namespace_oid("itemsets", true); }

// InvalidOid if there is none.
inline Oid own_relation(const char* name) { return get_relname_relid(name, extension_schema()); }

// What a stream's foreign table is on. InvalidOid if the extension has no streams yet.
inline Oid own_server() { return get_foreign_server_oid("itemsets", true); }

inline bool is_on_own_server(Oid relation) {
  const Oid server =
      GetSysCacheOid1(FOREIGNTABLEREL, Anum_pg_foreign_table_ftserver, ObjectIdGetDatum(relation));
  return OidIsValid(server) && server == own_server();
}

inline const char* qualified_name(Oid relation) {
  const char* name = get_rel_name(relation);
  if (name == nullptr)
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("there is no relation %u", relation));
  return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)), name);
}

// InvalidOid if there is no such relation.
inline Oid owner_of(Oid relation) {
  return GetSysCacheOid1(RELOID, Anum_pg_class_relowner, ObjectIdGetDatum(relation));
}

// Its row in pg_rewrite, which is what depends on all that it reads. InvalidOid for a table.
inline Oid rule_of_view(Oid view) {
  return GetSysCacheOid2(RULERELNAME, Anum_pg_rewrite_oid, ObjectIdGetDatum(view),
                         CStringGetDatum(ViewSelectRuleName));
}

inline Oid base_type_of(const Node* expression) { return getBaseType(exprType(expression)); }

inline const char* type_name(Oid type) { return format_type_with_typemod(type, -1); }

inline Datum value_from(const char* text, Oid type) {
  Oid input = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(type, &input, &parameter);
  return OidInputFunctionCall(input, const_cast<char*>(text), parameter, -1);
}

inline const char* text_from(Datum value, Oid type) {
  Oid output = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(type, &output, &is_varlena);
  return OidOutputFunctionCall(output, value);
}

// Appends to a list that is nullptr while it is empty.
inline const char* joined(const char* list, const char* element, const char* separator = ", ") {
  return list == nullptr ? element : psprintf("%s%s%s", list, separator, element);
}

template <class Form>
const Form* form_of(HeapTuple row) {
  return reinterpret_cast<const Form*>(GETSTRUCT(row));
}

// One of the extension's own, whose name is not overloaded.
inline Oid own_function(const char* name) {
  const Oid schema = extension_schema();
  Oid found = InvalidOid;
  CatCList* functions = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
  for (CatCTup* member : std::span(functions->members, functions->n_members))
    if (const auto* function = form_of<FormData_pg_proc>(&member->tuple); function->pronamespace == schema)
      found = function->oid;
  ReleaseSysCacheList(functions);
  return found;
}

inline ScanKeyData oid_key(AttrNumber column, Oid id) {
  ScanKeyData key;
  ScanKeyInit(&key, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(id));
  return key;
}

// Calls visit(row, columns) for the matching rows of a catalog: the latest, unless a snapshot is given. The
// index may be InvalidOid.
template <size_t Count, class Visit>
void scan_catalog(Oid catalog, Oid index, std::array<ScanKeyData, Count> keys, const Visit& visit,
                  Snapshot snapshot = nullptr) {
  Relation relation = table_open(catalog, AccessShareLock);
  SysScanDesc scan = systable_beginscan(relation, index, OidIsValid(index), snapshot, Count, keys.data());
  while (HeapTuple row = systable_getnext(scan)) visit(row, RelationGetDescr(relation));
  systable_endscan(scan);
  table_close(relation, AccessShareLock);
}

// Calls visit(use) for each row of pg_depend that refers to the object.
template <class Visit>
void scan_uses_of(Oid catalog, Oid object, const Visit& visit) {
  scan_catalog(
      DependRelationId, DependReferenceIndexId,
      std::array{oid_key(Anum_pg_depend_refclassid, catalog), oid_key(Anum_pg_depend_refobjid, object)},
      [&](HeapTuple row, TupleDesc) { visit(form_of<FormData_pg_depend>(row)); });
}

// nullptr if the column is NULL.
inline const char* text_column(HeapTuple row, TupleDesc columns, int number) {
  bool is_null = false;
  const Datum value = heap_getattr(row, number, columns, &is_null);
  return is_null ? nullptr : c_string(value);
}

inline uint64 mix(uint64 hash, uint64 value) {
  const std::array pair = {hash, value};
  return hash_bytes_extended(reinterpret_cast<const unsigned char*>(pair.data()), sizeof pair, 0);
}

inline uint64 mix(uint64 hash, const char* text) {
  if (text == nullptr) return mix(hash, uint64{0});
  return hash_bytes_extended(reinterpret_cast<const unsigned char*>(text), static_cast<int>(strlen(text)),
                             hash);
}

template <class T>
T* allocate() {
  return static_cast<T*>(palloc0(sizeof(T)));
}

}  // namespace itemsets::stream
