// Making and changing a stream's anchor, its view of lines and its triggers. All of it runs as the stream's
// owner.
#pragma once

#include "stream/definition/stream.hpp"
#include "stream/objects/columns.hpp"
#include "stream/source/lines.hpp"

namespace itemsets::stream {

ShownTypes types_of(const Lines& lines);
// The item's is that in `_top_k_items`, or else text.
ShownTypes types_shown_by(const Stream& stream);

// It is attached to nothing yet.
Stream create_anchor(Oid schema, const char* name, const Definition& definition, const ShownTypes& types);

// Unless it has one.
void provide_dump_table(const Stream& stream);

// Keeps out its readers, and with `triggers_too` the writers of its source.
void lock_objects(const Stream& stream, bool triggers_too);

// Stores the definition, and returns the stream as it then is.
Stream define(const Stream& stream, const Definition& definition);

// Without a relation, the link is taken away.
void link(const Stream& stream, const char* constraint, std::optional<Oid> relation);

void create_lines_view(const Stream& stream, const Lines& lines);
// With the triggers. It refuses a partition that cannot be followed, and may say which indexes are missing.
void attach(const Stream& stream, const Lines& lines, bool suggests_indexes);
void detach(const Stream& stream);

// With its views, its triggers and all that it has stored. This needs no right, and runs nobody's code.
void remove(const Stream& stream, DropBehavior behaviour);

}  // namespace itemsets::stream
