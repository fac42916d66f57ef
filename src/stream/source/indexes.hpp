// Which indexes serve a stream.
#pragma once

#include <optional>

#include "stream/source/analysis.hpp"

namespace itemsets::stream {

// An expression of the view of lines in terms of that table's columns, if an index on the table could serve
// it.
Node* on_table(const Node* expression, const Analysis* source, Oid table);

// The first of the table and its heirs on which no B-tree index begins with the expression. Locks no table.
std::optional<Oid> first_unindexed(Oid table, const Node* expression);

// Gives a notice, with the command, for each index that is missing.
void suggest_indexes(const Lines& lines, const Analysis* source);

// A child may have its parent's columns in another order.
inline AttrNumber column_in_child(Oid parent, AttrNumber column, Oid child) {
  const char* name = get_attname(parent, column, true);
  return name == nullptr ? InvalidAttrNumber : get_attnum(child, name);
}

}  // namespace itemsets::stream
