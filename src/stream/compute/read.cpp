#include "stream/compute/read.hpp"

#include "capture/capture.hpp"

extern "C" {
#include <access/xlog.h>
}

namespace itemsets::stream {
namespace {

bool is_recent_enough(const Stream& stream, const State& state) {
  const Interval* staleness = &stream.definition.interval(arg::max_staleness);
  const Datum since = DirectFunctionCall2(timestamptz_mi_interval, TimestampTzGetDatum(GetCurrentTimestamp()),
                                          IntervalPGetDatum(staleness));
  return (staleness->month > 0 || microseconds_in(*staleness) > 0) &&
         state.refreshed_at > DatumGetTimestampTz(since);
}

// No commit tells the worker of the clock, a restart, a TRUNCATE or COMMIT PREPARED.
void ask_for_refresh(const Stream& stream) {
  pg::call([&] {
    if (stream.is_in_background() && !RecoveryInProgress())
      capture::library().wake_worker(capture::Lane::quick);
  });
}

}  // namespace

std::unique_ptr<Store> readers_store(const Stream& stream) {
  const bool is_too_old = pg::call([&] {
    return !TransactionIdIsCurrentTransactionId(stream.defined_by) &&
           XidInMVCCSnapshot(stream.defined_by, GetActiveSnapshot());
  });
  if (is_too_old) return std::make_unique<NoStore>();
  return std::make_unique<TableStore>(stream.id);
}

void with_answers(const Stream& stream, const View& view, const std::optional<GroupKey>& only_group,
                  const std::function<void(const Store&)>& use) {
  const std::unique_ptr<Store> store = readers_store(stream);
  if (view.is_history && pg::call([&] { return stream.is_suspended(); })) return use(*store);

  Request request = request_for(stream, ViewSet().set(view.place));
  request.only_group = only_group;
  const Standing standing(stream, *store, request);
  if (!standing.is_current) ask_for_refresh(stream);
  if ((standing.is_current && !IsolationIsSerializable()) ||
      (standing.is_usable && pg::call([&] { return is_recent_enough(stream, *standing.state); })))
    return use(*store);

  with_fitting_snapshot([&] {
    Update update(stream, request, *store, readers_basis());
    update.answer();
    use(update.draft());
  });
}

void with_last_answers(const Stream& stream, const View& view, const GroupKey& group,
                       const std::function<void(const Store&)>& use) {
  const std::unique_ptr<Store> store = readers_store(stream);
  Request request = request_for(stream, ViewSet().set(view.place));
  const Standing standing(stream, *store, request);
  if (!standing.is_current) ask_for_refresh(stream);
  if (standing.source.is_permitted && standing.has_answers) return use(*store);

  const NoStore nothing;
  request.purpose = Answers::Purpose::to_store;
  request.only_group = group;
  with_fitting_snapshot([&] {
    Update update(stream, request, nothing, Update::Basis::source_alone);
    update.answer();
    use(update.draft());
  });
}

}  // namespace itemsets::stream
