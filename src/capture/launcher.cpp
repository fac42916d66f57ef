#include "capture/launcher.hpp"

extern "C" {
#include <postmaster/bgworker.h>
#include <storage/lwlock.h>
#include <storage/shmem.h>
}

namespace itemsets::capture {
namespace {

constexpr TimestampTz retry_launch = USECS_PER_SEC;
constexpr TimestampTz start_timeout = 10 * USECS_PER_SEC;

// A lock table that once overflowed keeps all spare shared memory. Each process then has slots of its own,
// and starts a worker at most once in a start_timeout.
WorkerSlots* allocate_slots(bool* found) {
  static WorkerSlots own;
  WorkerSlots* volatile slots = &own;
  MemoryContext memory = CurrentMemoryContext;
  const uint32 holdoffs = InterruptHoldoffCount;
  PG_TRY();
  {
    slots =
        static_cast<WorkerSlots*>(ShmemInitStruct("pg_itemsets worker slots", sizeof(WorkerSlots), found));
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(memory);
    FlushErrorState();
    InterruptHoldoffCount = holdoffs;
  }
  PG_END_TRY();
  if (!*found) {
    slots->slots = {};
    slots->is_shared = slots != &own;
    SpinLockInit(&slots->mutex);
  }
  return slots;
}

bool launch(Lane lane) {
  BackgroundWorker worker = {};
  worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
  worker.bgw_start_time = BgWorkerStart_RecoveryFinished;
  worker.bgw_restart_time = BGW_NEVER_RESTART;
  worker.bgw_main_arg = ObjectIdGetDatum(MyDatabaseId);
  worker.bgw_extra[0] = static_cast<char>(lane);
  strlcpy(worker.bgw_library_name, "pg_itemsets", sizeof worker.bgw_library_name);
  strlcpy(worker.bgw_function_name, "itemsets_worker_main", sizeof worker.bgw_function_name);
  strlcpy(worker.bgw_type, "pg_itemsets worker", sizeof worker.bgw_type);
  strlcpy(worker.bgw_name, lane == Lane::quick ? worker.bgw_type : "pg_itemsets worker for slow streams",
          sizeof worker.bgw_name);
  return RegisterDynamicBackgroundWorker(&worker, nullptr);
}

}  // namespace

WorkerSlots* worker_slots() {
  static WorkerSlots* slots = nullptr;
  if (slots != nullptr) return slots;
  bool found = false;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  slots = allocate_slots(&found);
  LWLockRelease(AddinShmemInitLock);
  return slots;
}

void wake_worker(Lane lane) {
  WorkerSlots* shared = worker_slots();
  const TimestampTz now = GetCurrentTimestamp();
  WorkerSlot* claimed = shared->locked([&]() -> WorkerSlot* {
    WorkerSlot* slot = shared->slot_of(MyDatabaseId, lane, now);
    if (slot == nullptr) return nullptr;
    slot->has_work = true;
    ++slot->calls;
    if (slot->worker_pid != 0 || now < slot->launch_after) return nullptr;
    slot->launch_after = now + start_timeout;
    return slot;
  });
  if (claimed != nullptr && !launch(lane))
    shared->locked([&] { return claimed->launch_after = now + retry_launch; });
}

}  // namespace itemsets::capture
