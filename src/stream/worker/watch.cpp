#include "core/runtime/threads.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/identity.hpp"
#include "stream/worker/watch.hpp"

extern "C" {
#include <catalog/pg_database.h>
#include <storage/proc.h>
#include <utils/timeout.h>
}

namespace itemsets::stream {
namespace {

constexpr int tick_milliseconds = 50;

// Shared with the signal handler.
TimeoutId ticker;
volatile TimestampTz turn_ends = 0;
const List* volatile held = NIL;
volatile Halt halted = Halt::none;
volatile sig_atomic_t is_mining = false;
volatile sig_atomic_t has_ticked = false;

std::function<bool()> is_still_wanted;

// DROP DATABASE and its like lock this before they wait for every session to leave.
LOCKTAG database_tag() {
  LOCKTAG database;
  SET_LOCKTAG_OBJECT(database, InvalidOid, DatabaseRelationId, MyDatabaseId, 0);
  return database;
}

bool is_held(const volatile LOCKTAG& tag, LOCKMODE wanted) {
  if (tag.locktag_type == LOCKTAG_OBJECT)
    return tag.locktag_field2 == DatabaseRelationId && tag.locktag_field3 == MyDatabaseId;
  return wanted == AccessExclusiveLock && tag.locktag_type == LOCKTAG_RELATION &&
         tag.locktag_field1 == MyDatabaseId && std::ranges::contains(each_oid(held), Oid{tag.locktag_field2});
}

// A signal handler can take no lock. What it reads stays mapped, and a misreading costs only a tick or a
// retry.
bool is_waited_for() {
  for (const volatile PGPROC& process : std::span(ProcGlobal->allProcs, ProcGlobal->allProcCount))
    if (const volatile LOCK* lock = process.waitLock;
        lock != nullptr && is_held(lock->tag, process.waitLockMode))
      return true;
  return false;
}

void cancel(Halt reason) {
  halted = reason;
  QueryCancelPending = true;
  InterruptPending = true;
}

void on_tick() {
  if (halted != Halt::none) return;
  if (GetCurrentTimestamp() > turn_ends) return cancel(Halt::out_of_time);
  if (held != NIL && is_waited_for()) return cancel(Halt::gave_way);
  if (!is_mining) return;
  has_ticked = true;
  InterruptPending = true;
}

void service_interrupt() {
  if (has_ticked && is_mining && !IsTransactionState()) {
    has_ticked = false;
    if (pg::call(&is_database_wanted) || !is_still_wanted()) cancel(Halt::gave_way);
  }
  pg::call([] { CHECK_FOR_INTERRUPTS(); });
}

}  // namespace

void start_watching() {
  ticker = RegisterTimeout(USER_TIMEOUT, on_tick);
  host.service_interrupt = service_interrupt;
}

bool is_database_wanted() {
  const LOCKTAG database = database_tag();
  if (LockAcquire(&database, RowExclusiveLock, true, true) == LOCKACQUIRE_NOT_AVAIL) return true;
  LockRelease(&database, RowExclusiveLock, true);
  return false;
}

Watch::Watch(TimestampTz deadline) {
  turn_ends = deadline;
  halted = Halt::none;
  pg::call([] {
    enable_timeout_every(ticker, TimestampTzPlusMilliseconds(GetCurrentTimestamp(), tick_milliseconds),
                         tick_milliseconds);
  });
}

Watch::~Watch() { saving(); }

void Watch::reading(const List* relations) {
  held = relations;
  const LOCKTAG database = database_tag();
  if (pg::call([&] { return LockAcquire(&database, RowExclusiveLock, false, true); }) ==
      LOCKACQUIRE_NOT_AVAIL)
    cancel(Halt::gave_way);
}

void Watch::mining(std::function<bool()> is_wanted) {
  held = NIL;
  is_still_wanted = std::move(is_wanted);
  is_mining = true;
}

void Watch::saving() {
  disable_timeout(ticker, false);
  held = NIL;
  is_mining = false;
  if (halted != Halt::none) QueryCancelPending = false;
}

Halt Watch::halt() const { return halted; }

}  // namespace itemsets::stream
