#include <format>

#include "stream/compute/update.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/source/changes.hpp"
#include "stream/store/tables.hpp"
#include "stream/worker/turn.hpp"
#include "stream/worker/watch.hpp"

extern "C" {
#include <pgstat.h>
#include <storage/lmgr.h>
}

namespace itemsets::stream {
namespace {

using capture::Lane;
using pg::call;

// A stream that needs longer than the first moves to the slow lane, where each try that fails is followed by
// a rest and a longer try.
constexpr int64 quick_allowance = 3 * USECS_PER_SEC;
constexpr int64 slow_allowance = USECS_PER_MINUTE;
constexpr int64 longest_allowance = 16 * USECS_PER_MINUTE;
constexpr int64 backoff_factor = 4;
// History is computed a little at a time, so that the current answer keeps up.
constexpr int64 time_for_history = USECS_PER_SEC;
constexpr size_t most_windows = 32;

// While the worker mines, each fetch is a short transaction of its own.
class FetchingStore final : public TableStore {
 public:
  using TableStore::TableStore;

  void scan(Shelf shelf, uint64_t slot, std::optional<uint64_t> group, const Visit& visit) const override {
    const auto fetch = [&] { TableStore::scan(shelf, slot, group, visit); };
    IsTransactionState() ? fetch() : in_transaction(fetch);
  }
};

class Turn {
 public:
  Turn(Oid anchor, Round& round)
      : anchor_(anchor), round_(round), store_(anchor), started_(GetCurrentTimestamp()) {}

  void take();

 private:
  bool is_due();
  void refresh();
  bool lock_unchanged();
  void come_back_at(TimestampTz time) { round_.due_again = std::min(round_.due_again.value_or(time), time); }
  void record(Setback setback);

  Oid anchor_;
  Round& round_;
  FetchingStore store_;
  TimestampTz started_;
  std::optional<Stream> stream_;
  Request request_;
  uint64_t version_ = 0;
  bool is_first_refresh_ = false;
  Setback last_setback_;
  int64 allowance_ = quick_allowance;
  std::optional<Watch> watch_;
};

// Inside a transaction.
bool Turn::is_due() {
  stream_ = call([&] { return try_open_stream(anchor_, AccessShareLock); });
  if (!stream_ || !call([&] { return stream_->is_in_background(); })) return false;
  const State state = store_.state().value_or(State());
  version_ = state.version;
  is_first_refresh_ = state.refreshed_at == 0;
  last_setback_ = store_.find<Setback>({Shelf::setback}).value_or(Setback());
  const bool is_slow =
      last_setback_.allowance > 0 || (state.fingerprint && 2 * state.refresh_ms * 1000 > quick_allowance);
  if (round_.lane == Lane::slow && !is_slow) return false;

  request_ = request_for(*stream_, call([&] { return views_of(*stream_).existing(); }));
  request_.purpose = Answers::Purpose::to_store;
  request_.most_windows = most_windows;
  const Standing standing(*stream_, store_, request_);
  // Without its triggers, as in the middle of a restore, the source may not be whole.
  if (standing.is_current || (standing.source.problem != nullptr && !has_changes(*stream_, standing.source)))
    return false;
  if (started_ < last_setback_.retry_at) {
    if (!is_slow) come_back_at(last_setback_.retry_at);
    return false;
  }
  if (is_slow && round_.lane == Lane::quick) {
    call([] { capture::library().wake_worker(Lane::slow); });
    return false;
  }
  if (is_slow)
    allowance_ = std::max({slow_allowance, last_setback_.allowance,
                           static_cast<int64>(state.refresh_ms * 1000 * backoff_factor)});
  watch_.emplace(started_ + allowance_).reading(call([&] {
    List* relations =
        list_concat(list_concat(standing.source.named, standing.source.tables), standing.source.indexes);
    return lappend_oid(lappend_oid(lappend_oid(relations, anchor_), own_relation(log_table)),
                       own_relation(store_table));
  }));
  return true;
}

// Inside a transaction.
bool Turn::lock_unchanged() {
  const bool is_locked = call([&] {
    if (!ConditionalLockRelationOid(anchor_, upkeep_lock) || !is_anchor(anchor_)) return false;
    PopActiveSnapshot();
    PushActiveSnapshot(GetTransactionSnapshot());
    return true;
  });
  return is_locked && store_.version() == version_;
}

void Turn::refresh() {
  const CallMemory memory(CallMemory::Use::working);
  std::optional<Update> update;
  in_transaction([&] {
    if (!is_due()) return;
    call([&] {
      pgstat_report_activity(STATE_RUNNING, psprintf("refresh of stream %s.%s",
                                                     get_namespace_name(stream_->schema), stream_->name));
    });
    as_owner(*stream_, [&] { update.emplace(*stream_, request_, store_, Update::Basis::stored_lines); });
  });
  if (!update) return;
  // A restore loads history before sales, and those in any order.
  if (is_first_refresh_ && update->slide().has_moved_back()) {
    watch_->saving();
    return record({ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                   "the source ends before the restored history; once it is whole, itemsets.refresh discards "
                   "the later windows",
                   0, 0});
  }
  watch_->mining([&] {
    bool is_wanted = false;
    in_transaction(
        [&] { is_wanted = call([&] { return is_anchor(anchor_); }) && store_.version() == version_; });
    return is_wanted;
  });
  update->answer([&] { return GetCurrentTimestamp() < started_ + time_for_history; });
  watch_->saving();
  in_transaction([&] {
    if (!lock_unchanged()) return come_back_at(started_);
    update->save();
    if (store_.state()->has_backlog) come_back_at(started_);
  });
}

void Turn::record(Setback setback) {
  in_transaction([&] {
    if (!stream_ || !lock_unchanged()) return;
    if (setback.message != last_setback_.message)
      call([&] {
        ereport(LOG, errcode(setback.sqlstate),
                errmsg("could not refresh stream %s.%s: %s", get_namespace_name(stream_->schema),
                       stream_->name, setback.message.c_str()));
      });
    Draft draft(store_);
    draft.put({Shelf::setback}, setback);
    save_draft(anchor_, draft);
  });
}

void Turn::take() {
  const ErrorData* error = nullptr;
  try {
    call([&] { pg::guard([&] { refresh(); }); });
    return;
  } catch (const pg::BackendError& caught) {
    error = caught.data;
  }
  const Halt halt = watch_ ? watch_->halt() : Halt::none;
  watch_.reset();
  const TimestampTz now = GetCurrentTimestamp();
  const TimestampTz rested = now + backoff_factor * (now - started_);
  if (halt == Halt::out_of_time) {
    const bool was_quick = round_.lane == Lane::quick;
    const int64 next = was_quick ? slow_allowance : std::min(allowance_ * backoff_factor, longest_allowance);
    record({ERRCODE_QUERY_CANCELED,
            std::format("the last refresh was stopped after {} s, and the next may take {} s; a max_size or "
                        "a min_support would make it easier",
                        allowance_ / USECS_PER_SEC, next / USECS_PER_SEC),
            was_quick ? now : rested, next});
    if (was_quick) call([] { capture::library().wake_worker(Lane::slow); });
  } else if (halt == Halt::gave_way ||
             (is_interruption(error) && error->sqlerrcode != ERRCODE_QUERY_CANCELED)) {
    come_back_at(now);
  } else {
    record({error->sqlerrcode, error->message, rested, last_setback_.allowance});
  }
}

}  // namespace

void take_turn(Oid anchor, Round& round) { Turn(anchor, round).take(); }

}  // namespace itemsets::stream
