// Starting a database's worker.
#pragma once

#include "capture/capture.hpp"

namespace itemsets::capture {

// Raises no error, and after the first call takes no lock.
WorkerSlots* worker_slots();
void wake_worker(Lane lane);

}  // namespace itemsets::capture
