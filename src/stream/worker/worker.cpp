// The background worker of one database and lane. It gives each stream a turn, rests, and exits once it is
// idle.
#include <ctime>

#include "stream/worker/turn.hpp"
#include "stream/worker/watch.hpp"

extern "C" {
#include <pgstat.h>
#include <postmaster/bgworker.h>
#include <postmaster/interrupt.h>
#include <storage/ipc.h>
#include <storage/latch.h>
#include <tcop/tcopprot.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

using capture::WorkerSlot;
using capture::WorkerSlots;

// Resting this many times as long as it worked keeps the worker to a fortieth of one core.
constexpr int64 rest_factor = 39;
constexpr int64 shortest_rest = USECS_PER_SEC / 5;
constexpr int64 longest_rest = USECS_PER_MINUTE;
// A shop with fewer commits a second leaves the server time to spare, and gets fresher answers. The rest is
// then this, or the square of the seconds worked, so that only cheap rounds come often.
constexpr uint32 rush = 200;
constexpr int64 rest_without_rush = 3 * USECS_PER_SEC / 2;
// The next sale should find the miners as they are.
constexpr int64 longest_idle = 10 * USECS_PER_SEC;
constexpr long poll_milliseconds = 100;

// False if it has to leave.
template <class IsOver>
bool wait_until(const IsOver& is_over) {
  while (!is_over()) {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, poll_milliseconds, PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    QueryCancelPending = false;
    CHECK_FOR_INTERRUPTS();
    if (std::exchange(ConfigReloadPending, false)) ProcessConfigFile(PGC_SIGHUP);
    if (is_database_wanted()) return false;
  }
  return true;
}

// Returns when a stream is due again.
std::optional<TimestampTz> take_turns(capture::Lane lane) {
  MemoryContext outer = CurrentMemoryContext;
  MemoryContext memory = AllocSetContextCreate(outer, "itemsets turn", ALLOCSET_DEFAULT_SIZES);
  MemoryContextSwitchTo(memory);
  Round round = {lane, {}};
  pg::guard([&] {
    const List* found = NIL;
    in_transaction([&] { found = pg::call(&all_anchors); });
    for (const Oid anchor : std::ranges::to<std::vector>(each_oid(found))) {
      take_turn(anchor, round);
      MemoryContextReset(memory);
    }
  });
  MemoryContextSwitchTo(outer);
  MemoryContextDelete(memory);
  pgstat_report_stat(false);
  pgstat_report_activity(STATE_IDLE, nullptr);
  return round.due_again;
}

void connect_to(Oid database) {
  BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, 0);
  const auto set = [](const char* name, const char* value) {
    SetConfigOption(name, value, PGC_SUSET, PGC_S_OVERRIDE);
  };
  set("default_transaction_isolation", "read committed");
  set("default_transaction_read_only", "off");
  set("synchronous_commit", "local");
  // Shorter than deadlock_timeout: it is the worker that gives way.
  set("lock_timeout", "100ms");
  set("max_parallel_workers_per_gather", "0");
#if PG_VERSION_NUM >= 170000
  set("transaction_timeout", "0");
#endif
  pgstat_report_appname(MyBgworkerEntry->bgw_name);
  start_watching();
}

// Under the lock.
bool release(WorkerSlot* slot) {
  if (slot->worker_pid == MyProcPid) slot->worker_pid = 0;
  return slot->has_work;
}

// False if it has to leave.
bool wait_out_rush(WorkerSlots* slots, WorkerSlot* slot) {
  uint32 calls = slots->locked([&] { return slot->calls; });
  TimestampTz counted_at = GetCurrentTimestamp();
  return wait_until([&] {
    const TimestampTz now = GetCurrentTimestamp();
    if (now >= slot->rest_until) return true;
    if (now - counted_at < poll_milliseconds * 1000) return false;
    const uint32 earlier = std::exchange(calls, slots->locked([&] { return slot->calls; }));
    return (calls - earlier) * USECS_PER_SEC < rush * (now - std::exchange(counted_at, now));
  });
}

void work(WorkerSlots* slots, WorkerSlot* slot) {
  const capture::Lane lane = slot->lane;
  std::optional<TimestampTz> due_again = 0;
  const auto is_due = [&] { return due_again && *due_again <= GetCurrentTimestamp(); };
  const auto has_work = [&] { return is_due() || slots->locked([&] { return slot->has_work; }); };
  for (TimestampTz rested = 0; wait_until([&] { return GetCurrentTimestamp() >= rested; });) {
    const TimestampTz idle_until = std::max(GetCurrentTimestamp() + longest_idle, due_again.value_or(0));
    if (!wait_until([&] { return has_work() || GetCurrentTimestamp() > idle_until; }) ||
        !wait_out_rush(slots, slot))
      return;
    // Taking the work and giving up the slot are one step, or a commit between them would go unnoticed.
    const bool must_work = is_due();
    if (!slots->locked([&] { return std::exchange(slot->has_work, false) || must_work || release(slot); }))
      return;

    const TimestampTz start = GetCurrentTimestamp();
    const std::clock_t processor_start = std::clock();
    due_again = take_turns(lane);
    if (!slots->is_shared) return;
    const TimestampTz end = GetCurrentTimestamp();
    // With threads, it uses the processors for longer than it runs.
    const int64 worked =
        std::max<int64>(end - start, (std::clock() - processor_start) * USECS_PER_SEC / CLOCKS_PER_SEC);
    const int64 rest = std::clamp(rest_factor * worked, shortest_rest, longest_rest);
    rested = end + std::min(rest, std::max(rest_without_rush, (end - start) / 1000 * (end - start) / 1000));
    slots->locked([&] { return slot->rest_until = std::max(slot->rest_until, end + rest); });
  }
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void itemsets_worker_main(Datum argument) {
  pqsignal(SIGTERM, die);
  pqsignal(SIGHUP, SignalHandlerForConfigReload);
  BackgroundWorkerUnblockSignals();
  WorkerSlots* slots = capture::library().worker_slots();
  const Oid database = DatumGetObjectId(argument);
  const TimestampTz now = GetCurrentTimestamp();
  WorkerSlot* slot = slots->locked([&]() -> WorkerSlot* {
    WorkerSlot* found =
        slots->slot_of(database, static_cast<capture::Lane>(MyBgworkerEntry->bgw_extra[0]), now);
    if (found == nullptr || found->worker_pid != 0) return nullptr;
    found->worker_pid = MyProcPid;
    found->launch_after = 0;
    return found;
  });
  if (slot == nullptr) return;
  before_shmem_exit(
      [](int, Datum held) {
        capture::library().worker_slots()->locked(
            [&] { return release(reinterpret_cast<WorkerSlot*>(DatumGetPointer(held))); });
      },
      PointerGetDatum(slot));
  connect_to(database);
  work(slots, slot);
}

}  // namespace itemsets::stream
