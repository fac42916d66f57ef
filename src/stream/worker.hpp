// The background worker: at most one for each database, started on demand. No answer depends on it.
#pragma once

namespace itemsets::stream {

// Comes before wake_worker, at a time when an error is still allowed.
void attach_worker_slots();

// Never fails or waits. With no worker slot free it does nothing, and a later call tries again.
void wake_worker();

}  // namespace itemsets::stream
