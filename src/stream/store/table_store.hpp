// A stream's records, in the extension's table.
#pragma once

#include "core/stream/slide.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/definition/stream.hpp"

namespace itemsets::stream {

// Why the worker's last refresh failed.
struct Setback {
  int sqlstate = 0;
  std::string message;
  Instant retry_at = 0;
  int64_t allowance = 0;  // the microseconds that the next may take, if this one took too long

  auto fields(this auto& self) {
    return std::tie(self.sqlstate, self.message, self.retry_at, self.allowance);
  }
};

// As the active snapshot sees them. Runs inside guard().
class TableStore : public Store {
 public:
  explicit TableStore(Oid stream) : stream_(stream) {}

  void scan(Shelf shelf, uint64_t slot, std::optional<uint64_t> group, const Visit& visit) const override;

  std::optional<State> state() const { return find<State>({Shelf::state}); }
  uint64_t version() const { return state().value_or(State()).version; }

 private:
  Oid stream_;
};

// These run inside guard(), under the stream's upkeep_lock.

void save_draft(Oid stream, const Draft& draft);
// Saves the draft with a state of a new version, which ends any refresh that is under way, and with no
// setback.
void save_with_state(Oid stream, Draft& draft, State state);
// The same with a state that trusts no stored line, and perhaps has no current answer.
void save_distrusted(Oid stream, Draft& draft, bool lacks_answers);

// The rest is backend code.

// Calls visit(address, record) for those on one shelf, or on all.
void scan_records(Oid stream, std::optional<Shelf> shelf,
                  const std::function<void(const Address&, Datum)>& visit);
// Its records and its log.
void delete_stored(Oid stream);

}  // namespace itemsets::stream
