// A stream's history as the rows of a dump.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// Any role may make a table of their access method, or alter its own.
void require_dump_columns(Relation table);

// Of the streams that this table stands for, as far as the current role may read them.
void list_history(Relation table, Tuplestorestate* rows);

void load_history(Relation table, TupleTableSlot* row);

}  // namespace itemsets::stream
