// Whether a stream's stored batches still describe its source, apart from the changes that triggers log.
#pragma once

#include "stream/backend.hpp"

namespace itemsets::stream {

// True if the stored answer is the answer for the active snapshot and the transaction's clock.
bool stored_is_current(StreamId stream, int64 fingerprint, TimestampTz valid_from, TimestampTz valid_until);

// True if the source is what it was when `fingerprint` was taken.
bool source_matches(StreamId stream, int64 fingerprint);

}  // namespace itemsets::stream
