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

}  // namespace itemsets::stream
