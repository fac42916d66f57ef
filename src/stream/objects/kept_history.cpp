#include "stream/compute/update.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/objects/anchor.hpp"
#include "stream/objects/expressions.hpp"
#include "stream/objects/kept_history.hpp"

namespace itemsets::stream {
namespace {

using pg::call;

Effect effect_of(const Definition& old, const Definition& wanted) {
  Effect effect =
      wanted.differs(old, arg::time_zone) && old.has(arg::batch_interval) ? Effect::batches : Effect::none;
  for (const Argument argument : arguments())
    if (wanted.differs(old, argument)) effect = std::max(effect, info_of(argument).effect);
  return effect;
}

// The windows as a refresh would now find them, sealed unless the source has all their lines. None if it
// cannot be read.
std::vector<KeptWindow> checked_windows(const Stream& stream, Definition old, const Store& store) {
  std::vector<KeptWindow> checked;
  attempt([&] {
    const Stream readable = call([&] {
      use_time_zone(old);
      if (!stream.is_suspended()) return stream;
      old.set(arg::suspended, nullptr);
      const Stream resumed = define(stream, old);
      create_lines_view(resumed, parse_lines(old, stream.schema));
      return resumed;
    });
    Request request;
    request.depth = call([&] { return old.integer(arg::keep_history); });
    request.checks_all = true;
    with_fitting_snapshot([&] {
      checked = Update(readable, request, store, Update::Basis::source_alone).slide().history().windows;
    });
  });
  return checked;
}

void refuse_to_discard(const Stream& stream, size_t count) {
  ereport(
      ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
      errmsg("stream \"%s\" has history that it cannot compute again, and the new definition could not show",
             stream.name),
      errdetail_plural("%zu window would be lost.", "%zu windows would be lost.", count, count),
      errhint("Copy the history views to tables, and discard the history with alter_stream(..., keep_history "
              "=> 1)."));
}

}  // namespace

void carry_history_over(const Stream& stream, const Definition& old, const Definition& wanted,
                        bool keeps_types) {
  const CallMemory memory(CallMemory::Use::reading);
  call([] { PushActiveSnapshot(GetLatestSnapshot()); });
  const TableStore store(stream.id);
  Draft draft(store);
  History history = History::in(store);
  const size_t past_windows = call([&] { return wanted.integer(arg::keep_history); }) - 1;
  history.keep_last(past_windows + (history.current() == nullptr ? 0 : 1), draft);

  // For another question, each window is found out of date in its turn, and stays if it is no longer whole.
  const Effect effect = keeps_types ? effect_of(old, wanted) : Effect::batches;
  if (effect >= Effect::lines) {
    std::map<uint64_t, KeptWindow> checked;
    if (past_windows > 0 && !history.windows.empty() &&
        (keeps_types || call([&] { return !stream.is_suspended(); })))
      for (const KeptWindow& window : checked_windows(stream, old, store)) checked.emplace(window.id, window);
    for (size_t place = history.windows.size(); place-- > 0;) {
      KeptWindow& window = history.windows[place];
      const auto found = checked.find(window.id);
      if (found == checked.end())
        window.is_sealed = !window.is_current;
      else
        window = found->second;
      if (!window.is_sealed) history.remove(place, place + 1, draft);
    }
    if (effect == Effect::batches && !history.windows.empty())
      call([&] { refuse_to_discard(stream, history.windows.size()); });
    const auto changes = [&](Argument argument) { return wanted.differs(old, argument); };
    if (history.windows.empty() &&
        (effect == Effect::batches ||
         std::ranges::any_of(std::array{arg::source, arg::basket, arg::filter}, changes)))
      history.cuts.clear();
    draft.erase({Shelf::tallies});
  }
  draft.put({Shelf::windows}, history);
  save_distrusted(stream.id, draft, effect >= Effect::lines);
  call([] { PopActiveSnapshot(); });
}

}  // namespace itemsets::stream
