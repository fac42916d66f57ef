#include <chrono>

#include "stream/compute/update.hpp"

#include "stream/compute/question.hpp"
#include "stream/source/table_source.hpp"
#include "stream/store/log.hpp"

extern "C" {
#include <commands/async.h>
}

namespace itemsets::stream {
namespace {

using pg::call;

constexpr size_t reading_session_bytes = size_t{64} << 20;

size_t kept_bytes = 0;
CallMemory::Use heaviest_use = CallMemory::Use::reading;

size_t bytes_between_calls() {
  const size_t most = pg::max_memory_bytes();
  if (heaviest_use == CallMemory::Use::working) return most;
  return std::max(std::min(reading_session_bytes, most),
                  heaviest_use == CallMemory::Use::refreshing ? most / 2 : 0);
}

bool is_trusted(const std::optional<State>& state, const SourceState& source) {
  return state && source.problem == nullptr && state->fingerprint == source.fingerprint;
}

}  // namespace

KeptGroups& kept_groups() {
  static KeptGroups groups;
  return groups;
}

CallMemory::CallMemory(Use use)
    : others_(counted_bytes() - std::min(kept_bytes, counted_bytes())),
      limit_(pg::max_memory_bytes(), kept_bytes) {
  heaviest_use = std::max(heaviest_use, use);
  kept_groups().trim([] { return spare_bytes() < pg::max_memory_bytes() / 8; });
}

CallMemory::~CallMemory() {
  kept_groups().trim([&] { return counted_bytes() > others_ + bytes_between_calls(); });
}

Standing::Standing(const Stream& stream, const Store& store, const Request& request)
    : source(call([&] { return source_state(stream); })), state(store.find<State>({Shelf::state})) {
  const TimestampTz now = GetCurrentTransactionStartTimestamp();
  has_answers = state && state->has_answers_to(request) && state->meaning == meaning_of(stream.definition);
  is_usable = has_answers && is_trusted(state, source);
  is_current =
      is_usable && state->valid_from <= now && now < state->valid_until && !has_changes(stream, source);
}

Request request_for(const Stream& stream, ViewSet views) {
  return Request::for_views(views, batching_of(stream.definition));
}

Update::Update(const Stream& stream, const Request& request, const Store& store, Basis basis,
               KeptGroups& kept)
    : stream_(stream),
      request_(request),
      kept_(kept),
      batching_(batching_of(stream.definition)),
      question_(question_of(stream.definition)),
      started_(GetCurrentTimestamp()),
      seen_at_(IsolationUsesXactSnapshot() ? GetCurrentTransactionStartTimestamp() : started_) {
  // It can fail on the logged key of a row that has since been mended, or for the memory that is kept.
  bool is_done = false;
  if (basis == Basis::stored_lines && attempt([&] { is_done = read(store, basis); }) != nullptr) {
    slide_.reset();
    kept.trim([] { return true; });
  }
  if (!is_done) in_savepoint([&] { read(store, Basis::source_alone); });
  // A reader whose snapshot must stay sees what a query would.
  if (!is_snapshot_stale_ || (IsolationUsesXactSnapshot() && request.purpose == Answers::Purpose::to_show))
    return;
  try {
    call([] {
      ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
              errmsg("could not serialize access due to a concurrent rewrite of the stream's source"));
    });
  } catch (const pg::BackendError& error) {
    throw StaleSnapshot{error};
  }
}

// False if the source changed meanwhile, as when a partition is attached while its parent is being read.
bool Update::read(const Store& store, Basis basis) {
  const SourceState before = call([&] { return source_state(stream_); });
  const bool is_refresh = request_.purpose == Answers::Purpose::to_store;
  std::optional<State> state = store.find<State>({Shelf::state});
  TimestampTz clock = GetCurrentTransactionStartTimestamp();
  // A transaction that began long ago must not move the stored window back.
  if (is_refresh && is_trusted(state, before)) clock = std::max(clock, state->valid_from);

  TableSource source(stream_, before, clock);
  std::optional<Names> changed;
  if (basis == Basis::stored_lines && is_trusted(state, before)) changed = source.find_changes();
  slide_.reset();
  slide_.emplace(Slide::Stream{stream_.id, batching_, question_, source.has_groups(), kept_,
                               room_.emplace(pg::max_memory_bytes(), spill_)},
                 request_, source, std::move(state), std::move(changed), draft_.emplace(store));

  const SourceState after = call([&] { return source_state(stream_); });
  const bool is_same = after.fingerprint == before.fingerprint;
  is_snapshot_stale_ = call([&] { return after.was_rewritten(); });
  hidden_input_ = source.hidden_input();
  if (!is_refresh) return is_same;
  fingerprint_.reset();
  if (is_same && before.problem == nullptr && hidden_input_ == nullptr &&
      call([&] { return before.is_settled(); }))
    fingerprint_ = before.fingerprint;
  const ArrayBuildState* writers = call([&] {
    ArrayBuildState* found = initArrayResult(INT8OID, CurrentMemoryContext, false);
    scan_log(stream_.id, [&](const LogRow& row) {
      return accumArrayResult(found, Int64GetDatum(row.writer), false, INT8OID, nullptr) != nullptr;
    });
    return found;
  });
  writers_.assign(writers->dvalues, writers->dvalues + writers->nelems);
  std::ranges::sort(writers_);
  return is_same;
}

void Update::answer(const std::function<bool()>& has_time) {
  try {
    has_news_ = slide_->answer(GetCurrentStatementStartTimestamp(), has_time);
  } catch (const PieceIsGone&) {
    call([] {
      ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
              errmsg("a stream's stored lines have been replaced or removed"));
    });
  }
}

void Update::save() {
  State state = slide_->finish([&](const Draft& piece) { save_draft(stream_.id, piece); });
  state.fingerprint = fingerprint_;
  state.refreshed_at = seen_at_;
  state.refresh_ms =
      std::chrono::duration<double, std::milli>(std::chrono::microseconds(GetCurrentTimestamp() - started_))
          .count();
  save_with_state(stream_.id, *draft_, std::move(state));
  call([&] {
    delete_logged(stream_.id, writers_);
    CommandCounterIncrement();
    const char* schema = get_namespace_name(stream_.schema);
    if (has_news_)
      Async_Notify("itemsets", joined(strcmp(schema, "public") == 0 ? nullptr : schema, stream_.name, "."));
  });
}

}  // namespace itemsets::stream
