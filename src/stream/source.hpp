// What a stream's view of lines reads: its tables and columns, and whether every change to it can be seen.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// A query, inside the queries whose columns it may refer to.
struct Scope {
  Query* query;
  Scope* outer;
};

// A condition `known = tied`, in one direction: if `known` holds the basket key, so does `tied`.
struct Equality {
  Scope* scope;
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

struct Source {
  Scope* lines;         // with every view inside it replaced by its query
  List* tables;         // of SourceTable
  List* equalities;     // of Equality
  uint64 meaning;       // a hash of the views, functions and enum labels that decide what the lines are
  const char* refusal;  // why its changes cannot be followed, or nullptr
};

// Locks what it looks at, as a query would.
Source* analyse_source(Oid lines_view, Oid owner);

// Why changes to this table or partition cannot be followed, or nullptr.
const char* table_refusal(Relation table);

// A copy of the view's query.
Query* view_query(Oid view);

// The columns of the source that the basket key is made of, in order: Vars of the view of lines.
List* key_variables(Query* lines);

// The expression behind a column of the view, or nullptr.
Node* view_expression(Query* query, const char* column);

uint64 mix(uint64 hash, uint64 value);

}  // namespace itemsets::stream
