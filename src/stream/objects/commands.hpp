// Running DDL as the current role, which is the stream's owner.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// Returns the first value of a query's first row, as text; nullptr if there is none.
const char* run_sql(const char* sql);

// Undoes default privileges.
void make_private(Oid relation);

// Locks them all without a deadlock, in whatever order sales and readers lock them.
void lock_together(List* relations, LOCKMODE mode);

// As PostgreSQL's own commands do, whoever owns it.
void drop_relations(const List* relations, DropBehavior behaviour);

}  // namespace itemsets::stream
