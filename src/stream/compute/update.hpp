// The one computation behind a read and a refresh. All of it runs inside guard().
#pragma once

#include "stream/store/table_store.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/progress.hpp"
#include "stream/identity.hpp"
#include "stream/source/fingerprint.hpp"
#include "stream/store/spill_file.hpp"

namespace itemsets::stream {

// Holds a whole call to itemsets.max_memory, with the groups that the process keeps from earlier ones.
class CallMemory {
 public:
  // A server may have hundreds of sessions that read, few that refresh, and two workers for a database.
  enum class Use : uint8_t { reading, refreshing, working };

  explicit CallMemory(Use use);
  ~CallMemory();
  CallMemory(const CallMemory&) = delete;
  CallMemory& operator=(const CallMemory&) = delete;

 private:
  size_t others_;
  MemoryLimit limit_;
};

KeptGroups& kept_groups();

// How far the source has moved from what is stored.
struct Standing {
  Standing(const Stream& stream, const Store& store, const Request& request);

  SourceState source;
  std::optional<State> state;
  bool has_answers;  // to the request, under the present definition
  bool is_usable;    // and the log names all that has changed since
  bool is_current;   // nothing has
};

// What an Update throws if the source was truncated or rewritten while it waited for its locks.
struct StaleSnapshot : pg::BackendError {};

// A query takes its snapshot once it has its locks. So at READ COMMITTED the body runs again under a new one.
template <class Body>
void with_fitting_snapshot(const Body& body) {
  try {
    return body();
  } catch (const StaleSnapshot&) {
    if (IsolationUsesXactSnapshot()) throw;
  }
  pg::call([] { PushActiveSnapshot(GetTransactionSnapshot()); });
  with_fitting_snapshot(body);
  pg::call([] { PopActiveSnapshot(); });
}

// A request for those views.
Request request_for(const Stream& stream, ViewSet views);

class Update {
 public:
  enum class Basis : uint8_t { stored_lines, source_alone };

  // Reads the source, as_owner(), and lets go of it again.
  Update(const Stream& stream, const Request& request, const Store& store, Basis basis,
         KeptGroups& kept = kept_groups());

  // Needs no transaction, if the store needs none.
  void answer(const std::function<bool()>& has_time = nullptr);
  // Under the upkeep_lock.
  void save();

  Slide& slide() { return *slide_; }
  Draft& draft() { return *draft_; }
  const char* hidden_input() const { return hidden_input_; }

 private:
  bool read(const Store& store, Basis basis);

  Stream stream_;
  Request request_;
  KeptGroups& kept_;
  Batching batching_;
  Question question_;
  TimestampTz started_;
  TimestampTz seen_at_;  // the snapshot is no older
  std::optional<uint64_t> fingerprint_;
  Vector<int64> writers_;  // those in the log that the snapshot saw
  pg::ShownProgress progress_;
  SpillFile spill_;
  std::optional<Room> room_;
  std::optional<Draft> draft_;
  std::optional<Slide> slide_;
  const char* hidden_input_ = nullptr;
  bool is_snapshot_stale_ = false;
  bool has_news_ = false;
};

}  // namespace itemsets::stream
