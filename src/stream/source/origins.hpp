// Follows columns of a view down to the columns of its tables.
#pragma once

#include "stream/source/analysis.hpp"

namespace itemsets::stream {

// One column of one mention of a table.
struct Origin {
  RangeTblEntry* mention;
  AttrNumber column;
};

// The Origins that the expression's value is copied from: several under a UNION, none if it is computed.
List* trace_origins(Node* expression, QueryScope* scope);

// Fills in key_columns for each table whose rows the view's conditions tie to one basket.
void find_key_columns(Analysis* source, const List* variables);

// An expression of the view of lines in terms of that table's columns, if an index on the table could serve
// it.
Node* on_table(const Node* expression, const Analysis* source, Oid table);

// Whether a B-tree index begins with the expression.
bool is_indexed(Oid table, const char* expression);

}  // namespace itemsets::stream
