// What a stream's view of lines reads: its tables and columns, and whether every change to it can be seen.
#pragma once

#include "stream/source/lines.hpp"
#include "stream/source/purity.hpp"

namespace itemsets::stream {

// A query, inside the queries whose columns it may refer to.
struct QueryScope {
  Query* query;
  QueryScope* outer;
};

// A condition `known = tied`, in one direction: if `known` holds the basket key, so does `tied`.
struct Equality {
  QueryScope* scope;
  Node* known;
  Node* tied;
  // Rows of `tied` stay when they fail it, as on the outer side of a join, and `known` is then NULL. That
  // tells something only if `known` is the key itself.
  bool needs_key;
};

struct SourceTable {
  Oid id;
  List* mentions;      // of RangeTblEntry
  List* read_columns;  // attribute numbers
  List* key_columns;   // those that hold the basket key, in its order; none in a lookup table
};

struct Analysis {
  QueryScope* top;    // with every view inside it replaced by its query
  List* tables;       // of SourceTable
  List* views;        // their OIDs
  List* equalities;   // of Equality
  uint64 meaning;     // a hash of the views
  bool is_permitted;  // whether the owner may read all of it
  bool expands_rows;  // by a function such as unnest
  bool hides_rows;    // whether row security binds the owner
  Dependencies dependencies;
};

// Both lock what they look at, as a query would. Only the second fills in key_columns.
Analysis* analyse_query(Query* query, Oid owner);
Analysis* analyse_lines(Oid lines_view, Oid owner);

// Why changes to this table or partition cannot be followed, or nullptr.
const char* table_refusal(const FormData_pg_class* table);

}  // namespace itemsets::stream
