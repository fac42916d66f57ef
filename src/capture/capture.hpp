// What a sale runs of the extension. It is a small library of its own, so that a till loads no miner, and so
// that a session which has loaded an earlier release can still load it.
#pragma once

#include "stream/backend.hpp"

extern "C" {
#include <storage/spin.h>
}

namespace itemsets::capture {

// The keys of the rows of one table that this transaction has changed. They are the number of fields in a key
// as one byte, the type of each field, and then serialized datums. None at all means that anything may have
// changed.
struct Note {
  Oid table;
  char* keys;
  int size;
  int room;
  int last_size;  // of the last key
  bool is_everything;
};

// Streams that are slow to refresh have a worker of their own, so that they hold up no other.
enum class Lane : uint8 { quick, slow };

struct WorkerSlot {
  Oid database;
  Lane lane;
  bool has_work;
  uint32 calls;              // counts how often it was woken
  int worker_pid;            // 0 while none runs
  TimestampTz launch_after;  // until then, one is starting or none could be started
  TimestampTz rest_until;
};

struct WorkerSlots {
  slock_t mutex;
  bool is_shared;  // false if there was no shared memory left
  std::array<WorkerSlot, 256> slots;

  template <class Body>
  auto locked(const Body& body) {
    SpinLockAcquire(&mutex);
    const auto result = body();
    SpinLockRelease(&mutex);
    return result;
  }

  // Under the lock. It may be an idle one of another database's, or nullptr.
  WorkerSlot* slot_of(Oid database, Lane lane, TimestampTz now) {
    WorkerSlot* idle = nullptr;
    for (WorkerSlot& slot : slots) {
      if (slot.database == database && slot.lane == lane) return &slot;
      if (idle == nullptr && slot.worker_pid == 0 && slot.launch_after <= now && slot.rest_until <= now)
        idle = &slot;
    }
    if (idle != nullptr) *idle = {database, lane, false, 0, 0, 0, 0};
    return idle;
  }
};

// What the rest of the extension calls.
struct Interface {
  const List* (*notes_for)(Oid stream);
  WorkerSlots* (*worker_slots)();
  void (*wake_worker)(Lane lane);
  void (*wake_worker_at_commit)();
  void (*pass_triggers_down)(Oid table);
};

inline const Interface& library() {
  static const Interface* loaded = nullptr;
  if (loaded == nullptr)
    loaded = reinterpret_cast<const Interface* (*)()>(
        load_external_function("$libdir/pg_itemsets_capture", "itemsets_capture_interface", true, nullptr))();
  return *loaded;
}

// Whether a datum of that base type means the same to every session.
inline bool can_log_type(Oid type) {
  const char kind = get_typtype(type);
  return kind == TYPTYPE_ENUM || (kind == TYPTYPE_BASE && !type_is_array(type));
}

}  // namespace itemsets::capture
