// The view itemsets.streams. A column that has to read the source does so only when it is selected.
#include "stream/compute/read.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/functions/why_empty.hpp"
#include "stream/objects/expressions.hpp"
#include "stream/source/triggers.hpp"

extern "C" {
#include <access/detoast.h>
}

namespace itemsets::stream {
namespace {

using pg::call;

bool is_visible(const Stream& stream) {
  const Oid role = GetUserId();
  const auto may_read = [&](std::optional<Oid> view) {
    bool is_missing = false;
    return view && (pg_class_aclcheck_ext(*view, role, ACL_SELECT, &is_missing) == ACLCHECK_OK ||
                    pg_attribute_aclcheck_all(*view, role, ACL_SELECT, ACLMASK_ANY) == ACLCHECK_OK);
  };
  return stream.is_owned_by(role) || std::ranges::any_of(views_of(stream).ids, may_read) ||
         owns_a_table_of(stream, role);
}

std::optional<Stream> open_visible(Oid anchor) {
  const std::optional<Stream> stream = try_open_stream(anchor, AccessShareLock);
  return stream && is_visible(*stream) ? stream : std::nullopt;
}

// What one of the leading columns of the view shows; nullptr is NULL.
const char* listed_text(const Stream& stream, const Definition& definition, std::string_view column) {
  if (column == "name") return stream.name;
  if (column == "stream_schema") return get_namespace_name(stream.schema);
  if (column == "owner") return GetUserNameFromId(stream.owner, false);
  const std::optional<Argument> argument = argument_named(column);
  if (!argument) return nullptr;
  if (definition.has(*argument)) return definition.text(*argument);
  return argument == arg::suspended                                  ? "false"
         : argument == arg::min_size || argument == arg::min_support ? "1"
                                                                     : nullptr;
}

// Each of these gives the text of one column, inside guard() and as_owner().
using Text = std::optional<std::string>;

struct Subject {
  const Stream& stream;
  const Store& store;
  bool is_for_owner;

  TableSource source() const {
    return {stream, call([&] { return source_state(stream); }), GetCurrentTransactionStartTimestamp()};
  }
  std::optional<State> last_refresh() const {
    std::optional<State> state = store.find<State>({Shelf::state});
    return state && state->refreshed_at != 0 ? state : std::nullopt;
  }
};

Text refreshed_at(const Subject& subject) {
  return subject.last_refresh().transform([](const State& state) {
    return std::string(
        call([&] { return exact_text(TimestampTzGetDatum(state.refreshed_at), TIMESTAMPTZOID); }));
  });
}

Text refresh_ms(const Subject& subject) {
  return subject.last_refresh().transform(
      [](const State& state) { return std::to_string(state.refresh_ms); });
}

Text pending_baskets(const Subject& subject) {
  if (!Standing(subject.stream, subject.store, {}).is_usable) return std::nullopt;
  return subject.source().find_changes().transform(
      [](const Names& keys) { return std::to_string(keys.size()); });
}

Text stored_bytes(const Subject& subject) {
  size_t bytes = 0;
  const std::function add = [&](const Address& address, Datum record) {
    if (address.shelf != Shelf::state) bytes += toast_datum_size(record);
  };
  call([&] { scan_records(subject.stream.id, std::nullopt, add); });
  return std::to_string(bytes);
}

Text skipped_lines(const Subject& subject) {
  const TableSource source = subject.source();
  return std::to_string(source.count_skipped(current_window(subject.stream, subject.store, source)));
}

Text future_lines(const Subject& subject) {
  const TableSource source = subject.source();
  const Bound first = subject.stream.definition.has(arg::batch_interval)
                          ? source.start_of(source.batch_of_clock() + 1)
                          : source.not_yet();
  return std::to_string(first ? source.count_from(*first) : 0);
}

Text last_error(const Subject& subject) {
  const Stream& stream = subject.stream;
  const auto shown = [&](int sqlstate, const char* message) {
    return subject.is_for_owner ? message : call([&] { return public_message(stream, sqlstate, message); });
  };
  if (call([&] { return stream.is_suspended(); })) return std::nullopt;
  const Request request = request_for(stream, call([&] { return views_of(stream).existing(); }));
  bool is_current = false;
  const char* problem = nullptr;
  const char* hidden_input = nullptr;
  // A refresh that was called by hand takes its error with it when it rolls back, so look again.
  const ErrorData* error = attempt([&] {
    const Standing standing(stream, subject.store, request);
    is_current = standing.is_current;
    problem = standing.source.problem;
    if (!is_current)
      with_fitting_snapshot([&] {
        hidden_input = Update(stream, request, subject.store, Update::Basis::stored_lines).hidden_input();
      });
  });
  if (error != nullptr) return shown(error->sqlerrcode, error->message);
  if (problem != nullptr)
    return problem + std::string(": every read re-reads the window until itemsets.rebuild");
  if (hidden_input != nullptr) return hidden_input + std::string(": every read re-reads the window");
  const std::optional<Setback> setback = subject.store.find<Setback>({Shelf::setback});
  return setback && !is_current ? Text(shown(setback->sqlstate, setback->message.c_str())) : std::nullopt;
}

Text existing_views(const Subject& subject) {
  const ViewSet existing = call([&] { return views_of(subject.stream).existing(); });
  std::string endings;
  for (const View& view : views())
    if (existing[view.place]) endings += (endings.empty() ? "" : ",") + view.ending;
  return "{" + endings + "}";
}

constexpr auto measures = std::to_array<std::pair<std::string_view, Text (*)(const Subject&)>>(
    {{"refreshed_at", refreshed_at},
     {"refresh_ms", refresh_ms},
     {"pending_baskets", pending_baskets},
     {"stored_bytes", stored_bytes},
     {"skipped_lines", skipped_lines},
     {"future_lines", future_lines},
     {"last_error", last_error},
     {"views", existing_views},
     {"why_empty", [](const Subject& subject) {
        return why_empty(subject.stream, subject.store, subject.is_for_owner);
      }}});

}  // namespace

// The columns are asked for by name.
SQL_FUNCTION(itemsets_list_streams) {
  InitMaterializedSRF(fcinfo, 0);
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  AttInMetadata* inputs = TupleDescGetAttInMetadata(result->setDesc);
  auto** texts = static_cast<const char**>(palloc(result->setDesc->natts * sizeof(char*)));
  for (const Oid anchor : each_oid(all_anchors())) {
    std::optional<Stream> stream;
    Definition definition;
    // One that is broken must not hide the others.
    pg::guard([&] {
      attempt([&] {
        stream = call([&] { return open_visible(anchor); });
        if (!stream) return;
        definition = stream->definition;
        as_owner(*stream, [&] { definition = call([&] { return as_it_stands(*stream); }); });
      });
    });
    if (!stream) continue;
    for (int at = 0; at < result->setDesc->natts; ++at)
      texts[at] = listed_text(*stream, definition, NameStr(TupleDescAttr(result->setDesc, at)->attname));
    tuplestore_puttuple(result->setResult, BuildTupleFromCStrings(inputs, const_cast<char**>(texts)));
  }
  PG_RETURN_VOID();
}

// (schema, name, column). NULL if it cannot be worked out, for which last_error has the reason.
SQL_FUNCTION(itemsets_measure_stream) {
  const auto text_at = [&](int number) { return c_string(PG_GETARG_DATUM(number)); };
  const std::optional<Oid> anchor = find_anchor({text_at(0), text_at(1)});
  const auto* measure =
      std::ranges::find(measures, text_at(2), [](const auto& entry) { return entry.first; });
  if (!anchor || measure == measures.end()) PG_RETURN_NULL();
  std::optional<Datum> value;
  pg::guard([&] {
    attempt([&] {
      const CallMemory memory(CallMemory::Use::reading);
      const std::optional<Stream> stream = call([&] { return open_visible(*anchor); });
      if (!stream) return;
      const bool is_for_owner = call([&] { return stream->is_owned_by(GetUserId()); });
      as_owner(*stream, [&] {
        if (const Text text = measure->second({*stream, *readers_store(*stream), is_for_owner}))
          value = call([&] { return CStringGetTextDatum(text->c_str()); });
      });
    });
  });
  if (!value) PG_RETURN_NULL();
  return *value;
}

}  // namespace itemsets::stream
