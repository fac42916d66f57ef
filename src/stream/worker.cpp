#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "stream/identity.hpp"
#include "stream/worker.hpp"

extern "C" {
#include <pgstat.h>
#include <postmaster/bgworker.h>
#include <storage/ipc.h>
#include <storage/latch.h>
#include <storage/lwlock.h>
#include <storage/shmem.h>
#include <storage/spin.h>
#include <tcop/tcopprot.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

constexpr int64 kMillisecond = 1000;
constexpr int64 kSecond = 1000 * kMillisecond;
// Resting this many times as long as it worked keeps the worker to a twentieth of one core.
constexpr int64 kRestFactor = 19;
constexpr int64 kShortestRest = 200 * kMillisecond;
constexpr int64 kLongestRest = 60 * kSecond;
// DROP DATABASE waits five seconds for other sessions, so a longer rest is taken unconnected.
constexpr int64 kLongestConnectedRest = 2 * kSecond;
constexpr int64 kRetryLaunch = kSecond;
constexpr int64 kStartTimeout = 10 * kSecond;

struct Slot {
  Oid database;
  bool has_work;
  int worker_pid;            // 0 while none runs
  TimestampTz launch_after;  // until then, one is starting or none could be started
  TimestampTz rest_until;
};

struct Slots {
  slock_t mutex;
  std::array<Slot, 128> slots;
};

Slots* shared = nullptr;

template <class Body>
auto locked(const Body& body) {
  SpinLockAcquire(&shared->mutex);
  const auto result = body();
  SpinLockRelease(&shared->mutex);
  return result;
}

// Under the lock. The database's slot, which may be an idle one of another's, or nullptr.
Slot* slot_of(Oid database, TimestampTz now) {
  Slot* idle = nullptr;
  for (Slot& slot : shared->slots) {
    if (slot.database == database) return &slot;
    if (idle == nullptr && slot.worker_pid == 0 && slot.launch_after <= now && slot.rest_until <= now)
      idle = &slot;
  }
  if (idle != nullptr) *idle = {database, false, 0, 0, 0};
  return idle;
}

bool launch(Oid database) {
  BackgroundWorker worker = {};
  worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
  worker.bgw_start_time = BgWorkerStart_RecoveryFinished;
  worker.bgw_restart_time = BGW_NEVER_RESTART;
  worker.bgw_main_arg = ObjectIdGetDatum(database);
  strlcpy(worker.bgw_library_name, "pg_itemsets", sizeof(worker.bgw_library_name));
  strlcpy(worker.bgw_function_name, "itemsets_worker_main", sizeof(worker.bgw_function_name));
  strlcpy(worker.bgw_name, "pg_itemsets worker", sizeof(worker.bgw_name));
  strlcpy(worker.bgw_type, "pg_itemsets worker", sizeof(worker.bgw_type));
  return RegisterDynamicBackgroundWorker(&worker, nullptr);
}

void rest_until(TimestampTz end) {
  for (TimestampTz now = GetCurrentTimestamp(); now < end; now = GetCurrentTimestamp()) {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
              TimestampDifferenceMilliseconds(now, end), PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  }
}

template <class Body>
void in_transaction(const Body& body) {
  SetCurrentStatementStartTimestamp();
  StartTransactionCommand();
  PushActiveSnapshot(GetTransactionSnapshot());
  if (OidIsValid(own_relation("stream_log"))) body();
  PopActiveSnapshot();
  CommitTransactionCommand();
}

// The stream after `previous` that is refreshed in the background, or 0.
StreamId next_stream(StreamId previous) {
  StreamId next = 0;
  in_transaction([&] {
    const NullableDatum due =
        call_engine("next_stream", psprintf(R"({"id": )" INT64_FORMAT "}", previous), INT8OID);
    if (!due.isnull) next = DatumGetInt64(due.value);
  });
  return next;
}

// False if a stream has to be tried again.
bool refresh_streams() {
  bool done = true;
  pgstat_report_activity(STATE_RUNNING, "refreshing streams");
  for (StreamId stream = next_stream(0); stream != 0; stream = next_stream(stream)) {
    in_transaction([&] {
      const char* arguments = psprintf(R"({"id": )" INT64_FORMAT "}", stream);
      done = DatumGetBool(call_engine("background_refresh", arguments, BOOLOID).value) && done;
    });
  }
  pgstat_report_stat(false);
  pgstat_report_activity(STATE_IDLE, nullptr);
  return done;
}

void connect_to(Oid database) {
  BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, 0);
  SetConfigOption("default_transaction_isolation", "read committed", PGC_SUSET, PGC_S_OVERRIDE);
  SetConfigOption("default_transaction_read_only", "off", PGC_SUSET, PGC_S_OVERRIDE);
  SetConfigOption("synchronous_commit", "local", PGC_SUSET, PGC_S_OVERRIDE);
  // Shorter than deadlock_timeout: it is the worker that gives way.
  SetConfigOption("lock_timeout", "100ms", PGC_SUSET, PGC_S_OVERRIDE);
  SetConfigOption("max_parallel_workers_per_gather", "0", PGC_SUSET, PGC_S_OVERRIDE);
#if PG_VERSION_NUM >= 170000
  // Unlike statement_timeout it binds workers, and a longer refresh would be begun again for ever.
  SetConfigOption("transaction_timeout", "0", PGC_SUSET, PGC_S_OVERRIDE);
#endif
}

// Under the lock.
bool release(Slot* slot) {
  if (slot->worker_pid == MyProcPid) slot->worker_pid = 0;
  return slot->has_work;
}

void work(Slot* slot) {
  // Taking the work and giving up the slot are one step, or a commit between them would go unnoticed.
  while (locked([&] { return std::exchange(slot->has_work, false) || release(slot); })) {
    const TimestampTz start = GetCurrentTimestamp();
    const std::clock_t processor_start = std::clock();
    const bool done = refresh_streams();
    const TimestampTz end = GetCurrentTimestamp();
    // With threads, it uses the processors for longer than it runs.
    const int64 worked =
        std::max<int64>(end - start, (std::clock() - processor_start) * kSecond / CLOCKS_PER_SEC);
    const int64 rest = std::clamp(kRestFactor * worked, kShortestRest, kLongestRest);
    const bool leaves_work = locked([&] {
      slot->rest_until = end + rest;
      slot->has_work = slot->has_work || !done;
      return rest > kLongestConnectedRest && release(slot);
    });
    if (leaves_work) wake_worker();
    if (rest > kLongestConnectedRest) return;
    rest_until(end + rest);
    // The next sale should find the plans and the miners as they are.
    while (GetCurrentTimestamp() < end + kLongestConnectedRest && !locked([&] { return slot->has_work; }))
      rest_until(GetCurrentTimestamp() + kShortestRest / 2);
  }
}

}  // namespace

void attach_worker_slots() {
  static bool tried = false;
  if (std::exchange(tried, true)) return;
  bool found = false;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  MemoryContext memory = CurrentMemoryContext;
  const uint32 holdoffs = InterruptHoldoffCount;
  PG_TRY();
  {
    shared = static_cast<Slots*>(ShmemInitStruct("pg_itemsets workers", sizeof(Slots), &found));
  }
  PG_CATCH();
  {
    // A lock table that once overflowed has taken all spare memory. No answer depends on the worker.
    MemoryContextSwitchTo(memory);
    FlushErrorState();
    InterruptHoldoffCount = holdoffs;
    ereport(LOG, errmsg("pg_itemsets has no shared memory for its worker until the server restarts"));
  }
  PG_END_TRY();
  if (shared != nullptr && !found) {
    shared->slots = {};
    SpinLockInit(&shared->mutex);
  }
  LWLockRelease(AddinShmemInitLock);
}

void wake_worker() {
  if (shared == nullptr) return;
  const TimestampTz now = GetCurrentTimestamp();
  Slot* claimed = locked([&]() -> Slot* {
    Slot* slot = slot_of(MyDatabaseId, now);
    if (slot == nullptr) return nullptr;
    slot->has_work = true;
    if (slot->worker_pid != 0 || now < slot->launch_after) return nullptr;
    slot->launch_after = now + kStartTimeout;
    return slot;
  });
  if (claimed != nullptr && !launch(MyDatabaseId))
    locked([&] { return claimed->launch_after = now + kRetryLaunch; });
}

extern "C" __attribute__((visibility("default"))) void itemsets_worker_main(Datum argument) {
  pqsignal(SIGTERM, die);
  BackgroundWorkerUnblockSignals();
  attach_worker_slots();
  const Oid database = DatumGetObjectId(argument);
  const TimestampTz now = GetCurrentTimestamp();
  Slot* slot = locked([&]() -> Slot* {
    Slot* found = slot_of(database, now);
    if (found == nullptr || found->worker_pid != 0) return nullptr;
    found->worker_pid = MyProcPid;
    found->launch_after = 0;
    return found;
  });
  if (slot == nullptr) return;
  before_shmem_exit(
      [](int, Datum held) {
        locked([&] { return release(reinterpret_cast<Slot*>(DatumGetPointer(held))); });
      },
      PointerGetDatum(slot));
  rest_until(slot->rest_until);
  connect_to(database);
  work(slot);
}

}  // namespace itemsets::stream
