// A stream's three triggers on each table that it reads. Their conditions call itemsets._note with the
// table's key columns; that of UPDATE does so only if a column that the stream reads has changed.
#pragma once

#include "stream/definition/stream.hpp"
#include "stream/source/analysis.hpp"

extern "C" {
#include <catalog/pg_trigger.h>
}

namespace itemsets::stream {

// The owner needs TRIGGER on the tables, but need not own them.
void create_triggers(const Stream& stream, const Analysis* source);
List* tables_with_triggers(Oid anchor);
void drop_triggers(Oid anchor);

// Makes one of ours go with its stream, which CREATE TRIGGER cannot say. Does nothing to any other.
void tie_to_stream(Oid trigger);

// Whether the role owns a table or view that the stream reads. Locks nothing.
bool owns_a_table_of(const Stream& stream, Oid role);

// Whether the trigger notes all that the stream needs of its event. Who made it does not matter.
bool serves(HeapTuple trigger, TupleDesc columns, Oid anchor, const SourceTable* table);

// Calls visit(row, columns) for each of its rows in pg_trigger.
template <class Visit>
void scan_triggers(Oid table, const Visit& visit) {
  scan_catalog(TriggerRelationId, TriggerRelidNameIndexId,
               std::array{oid_key(Anum_pg_trigger_tgrelid, table)}, visit);
}

// One of the extension's own, whose name is not overloaded.
Oid own_function(const char* name);

}  // namespace itemsets::stream
