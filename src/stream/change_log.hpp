// The keys of changed baskets: noted in memory while a transaction runs, and logged as it commits.
//
// Noting too much is harmless, since a basket is re-read whole. So a rolled-back savepoint takes nothing
// back.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// One transaction's changes to one stream.
struct Note;

// Valid until the transaction ends.
Note* note_for(StreamId stream, bool wakes_worker);

void note_key(Note* note, TupleTableSlot* row, const int16* columns, const Oid* types, int width);

// Any basket may have changed.
void note_everything(Note* note);

// Keys are logged in their internal form, which no setting affects but which must never change its layout.
bool can_log_type(Oid type);

// Whether the active snapshot sees a change that no refresh has stored.
bool has_changes(StreamId stream);

}  // namespace itemsets::stream
