// What sets TimescaleDB's hypertables apart. Otherwise a chunk is a table that inherits from its hypertable.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// None if the database does not have TimescaleDB.
List* hypertables();

bool is_chunk(Oid table);
// Whether the table is a hypertable or a chunk.
bool belongs_to_timescale(Oid table);

// Why the database's release of TimescaleDB cannot be followed, or nullptr.
const char* timescale_refusal();

// A sale that starts a chunk copies the triggers in the name of the hypertable's owner, and must not fail.
// Raises an error if it would. Does nothing for any other table.
void require_chunk_rights(Oid table);

// Raises an error if TimescaleDB is switched off in this session, where compressed chunks then look empty.
void require_timescale_at_work();

// Whether one of those chunks may have been compressed or decompressed since the active snapshot was taken.
// TimescaleDB plans by the latest state, and then misses rows that the snapshot sees elsewhere.
bool was_recompressed(const List* tables);

}  // namespace itemsets::stream
