// The arguments that are SQL: from text to checked expressions, and back. All of it runs as the stream's
// owner.
#pragma once

#include "stream/definition/stream.hpp"
#include "stream/source/analysis.hpp"

namespace itemsets::stream {

// Parses them under the stream's own settings. A refusal names the argument.
Lines parse_lines(const Definition& definition, Oid schema);
// Checks one of them, and spells it as a view would, so that equal ones compare equal.
const char* respelled(const Definition& definition, Argument argument, Oid schema);

// The definition with the source and the expressions of those lines.
Definition spelled_out(Definition definition, const Lines& lines);
// With all that the stream's objects hold, under the names that it has now.
Definition as_it_stands(const Stream& stream);

// The query of the view of lines.
const char* lines_query(const Lines& lines);

// The view's own conditions must show that the named columns hold the basket key.
void check_basket_columns(const Definition& definition, const Lines& lines, const Analysis* source);

Oid relation_named(const char* name);

}  // namespace itemsets::stream
