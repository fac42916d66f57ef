// A stream's three triggers on each table that it reads. Their conditions call itemsets._note with the
// table's key columns; that of UPDATE does so only if a column that the stream reads has changed.
#pragma once

#include "stream/definition/stream.hpp"
#include "stream/source/analysis.hpp"
// The core's headers come before PostgreSQL's.
#include "capture/trigger_rows.hpp"

namespace itemsets::stream {

// The owner needs TRIGGER on the tables, but need not own them.
void create_triggers(const Stream& stream, const Analysis* source);
List* tables_with_triggers(Oid anchor);
void drop_triggers(Oid anchor);

// Whether the role owns a table or view that the stream reads. Locks nothing.
bool owns_a_table_of(const Stream& stream, Oid role);

// Whether the trigger notes all that the stream needs of its event. Who made it does not matter.
bool serves(HeapTuple trigger, TupleDesc columns, Oid anchor, const SourceTable* table);

}  // namespace itemsets::stream
