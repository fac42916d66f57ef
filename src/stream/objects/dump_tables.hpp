// Keeps the streams' dump tables out of publications, since each subscriber would need them too. Only an
// unlogged table is left out, and pg_dump skips those on a standby. So one is logged until a publication
// would have it.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// It passes over any other relation.
void keep_unpublished(Oid relation);
void keep_all_unpublished();

// A dump table and a publication that are made at the same time must see each other.
enum class Making : uint8 { dump_table, publication };
void wait_for_the_other_kind(Making made);

}  // namespace itemsets::stream
