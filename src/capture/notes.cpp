// Notes the keys that a transaction changes, and writes them to the log when it commits. This runs in the
// writer's transaction, so it evaluates nothing of the user's and waits for nobody.
#include <algorithm>
#include <bit>
#include <utility>

#include "capture/inheritance.hpp"
#include "capture/launcher.hpp"
#include "capture/new_triggers.hpp"
#include "stream/store/tables.hpp"

extern "C" {
#include <commands/defrem.h>
#include <utils/datum.h>
#include <utils/inval.h>
}

namespace itemsets::capture {
namespace {

using namespace stream;

// Past these, a note says only that anything may have changed.
constexpr int most_note_bytes = 2 << 20;
constexpr int most_transaction_bytes = 16 << 20;

struct StreamNotes {
  Oid stream;
  List* notes;
};

struct Transaction {
  List* streams;  // of StreamNotes
  int bytes;
  bool wakes_worker;
} transaction;

enum class Upkeep : uint8 { no_stream, manual, background };

Upkeep look_up_upkeep(Oid stream) {
  if (!is_on_own_server(stream)) return Upkeep::no_stream;
  const ForeignTable* anchor = GetForeignTable(stream);
  const auto says_background = [](DefElem* option) {
    return strcmp(option->defname, "refresh") == 0 && strcmp(defGetString(option), "background") == 0;
  };
  return std::ranges::any_of(each<DefElem>(anchor->options), says_background) ? Upkeep::background
                                                                              : Upkeep::manual;
}

// Reading the options would take as long as logging the sale. Any change to a foreign table empties this.
std::array<std::pair<Oid, Upkeep>, 16> known_upkeep;

Upkeep upkeep_of(Oid stream) {
  auto& known = known_upkeep[stream % known_upkeep.size()];
  if (known.first != stream) known = {stream, look_up_upkeep(stream)};
  return known.second;
}

void write_notes() {
  if (transaction.streams == NIL) return;
  // The transaction may have dropped the stream, or the extension, after it wrote.
  Relation log = try_table_open(own_relation(log_table), RowExclusiveLock);
  if (log == nullptr) return;
  PushActiveSnapshot(GetTransactionSnapshot());
  const Datum writer = Int64GetDatum(U64FromFullTransactionId(GetTopFullTransactionId()));
  for (const auto* noted : each<StreamNotes>(transaction.streams)) {
    const Upkeep upkeep = upkeep_of(noted->stream);
    if (upkeep == Upkeep::no_stream) continue;
    transaction.wakes_worker |= upkeep == Upkeep::background;
    for (const Note* note : each<Note>(noted->notes)) {
      const text* keys = cstring_to_text_with_len(note->size > 0 ? note->keys : "", note->size);
      insert_row(log, std::array{ObjectIdGetDatum(noted->stream), writer, ObjectIdGetDatum(note->table),
                                 PointerGetDatum(keys)});
    }
  }
  PopActiveSnapshot();
  table_close(log, NoLock);
}

void on_transaction_event(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE) {
    write_notes();
    if (transaction.wakes_worker) worker_slots();
    return;
  }
  if (event == XACT_EVENT_COMMIT && transaction.wakes_worker) wake_worker(Lane::quick);
  transaction = {};
}

StreamNotes* find_notes(Oid stream) {
  for (auto* noted : each<StreamNotes>(transaction.streams))
    if (noted->stream == stream) return noted;
  return nullptr;
}

Note* note_for(Oid stream, Oid table) {
  StreamNotes* noted = find_notes(stream);
  for (Note* note : each<Note>(noted == nullptr ? NIL : noted->notes))
    if (note->table == table) return note;
  MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
  if (noted == nullptr) {
    noted = allocate<StreamNotes>();
    noted->stream = stream;
    transaction.streams = lappend(transaction.streams, noted);
  }
  auto* note = allocate<Note>();
  note->table = table;
  noted->notes = lappend(noted->notes, note);
  MemoryContextSwitchTo(caller);
  return note;
}

void note_everything(Note* note) {
  if (note->keys != nullptr) pfree(note->keys);
  transaction.bytes -= note->room;
  *note = {note->table, nullptr, 0, 0, 0, true};
}

// Where that many more bytes go, or nullptr.
char* room_in(Note* note, size_t bytes) {
  constexpr size_t first_room = 64;
  if (note->size + bytes > static_cast<size_t>(note->room)) {
    const size_t room = std::bit_ceil(std::max(note->size + bytes, first_room));
    if (room > most_note_bytes || transaction.bytes + room > most_transaction_bytes) {
      note_everything(note);
      return nullptr;
    }
    note->keys = static_cast<char*>(note->keys == nullptr ? MemoryContextAlloc(TopTransactionContext, room)
                                                          : repalloc(note->keys, room));
    transaction.bytes += room - std::exchange(note->room, room);
  }
  return note->keys + note->size;
}

enum Argument { stream_arg, table_arg, first_key_arg };

// What the rows of one trigger and statement share.
struct Site {
  Note* note;  // nullptr if this is no trigger
  int16 lengths[FUNC_MAX_ARGS];
  bool by_value[FUNC_MAX_ARGS];
};

// Only in a trigger's condition is a system column that of the inner or outer row, so nobody can forge a
// note.
bool is_in_trigger(FunctionCallInfo fcinfo) {
  const Node* call = fcinfo->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr) || PG_ARGISNULL(stream_arg)) return false;
  const auto* table =
      static_cast<const Var*>(list_nth(castNode(FuncExpr, const_cast<Node*>(call))->args, table_arg));
  return IsA(table, Var) && table->varattno == TableOidAttributeNumber &&
         (table->varno == INNER_VAR || table->varno == OUTER_VAR);
}

Site* open_site(FunctionCallInfo fcinfo) {
  auto* site = static_cast<Site*>(MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(Site)));
  if (!is_in_trigger(fcinfo)) return site;
  Note* note = site->note = note_for(PG_GETARG_OID(stream_arg), PG_GETARG_OID(table_arg));
  const int width = PG_NARGS() - first_key_arg;
  std::array<char, 1 + FUNC_MAX_ARGS * sizeof(Oid)> header = {static_cast<char>(width)};
  const size_t header_size = 1 + width * sizeof(Oid);
  bool can_log = width > 0;
  for (int field = 0; field < width; ++field) {
    const Oid type = getBaseType(get_fn_expr_argtype(fcinfo->flinfo, first_key_arg + field));
    get_typlenbyval(type, &site->lengths[field], &site->by_value[field]);
    memcpy(&header[1 + field * sizeof type], &type, sizeof type);
    can_log = can_log && can_log_type(type);
  }
  if (!can_log || (note->size > 0 &&
                   (note->keys[0] != header[0] || memcmp(note->keys, header.data(), header_size) != 0))) {
    note_everything(note);
  } else if (note->size == 0 && !note->is_everything && room_in(note, header_size) != nullptr) {
    memcpy(note->keys, header.data(), note->size = header_size);
  }
  return site;
}

void note_key(const Site& site, std::span<NullableDatum> key) {
  size_t size = 0;
  for (size_t field = 0; field < key.size(); ++field) {
    auto& [value, is_null] = key[field];
    if (!is_null && site.lengths[field] == -1) value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));
    size += datumEstimateSpace(value, is_null, site.by_value[field], site.lengths[field]);
  }
  Note* note = site.note;
  char* const start = room_in(note, size);
  if (start == nullptr) return;
  char* end = start;
  for (size_t field = 0; field < key.size(); ++field)
    datumSerialize(key[field].value, key[field].isnull, site.by_value[field], site.lengths[field], &end);
  // The lines of a basket mostly come together.
  if (note->last_size == end - start && memcmp(start - size, start, size) == 0) return;
  note->size += note->last_size = size;
}

}  // namespace

// (stream, table, key...). The triggers do their work in this condition, which is never true, so that
// PostgreSQL has no event to queue for each row.
SQL_FUNCTION(itemsets_note) {
  if (fcinfo->flinfo->fn_extra == nullptr) fcinfo->flinfo->fn_extra = open_site(fcinfo);
  const auto* site = static_cast<Site*>(fcinfo->flinfo->fn_extra);
  if (site->note != nullptr && !site->note->is_everything)
    note_key(*site, std::span(fcinfo->args, PG_NARGS()).subspan(first_key_arg));
  PG_RETURN_BOOL(false);
}

SQL_FUNCTION(itemsets_no_row) { return 0; }

}  // namespace itemsets::capture

#pragma GCC visibility push(default)
extern "C" {

PG_MODULE_MAGIC;

void _PG_init() {
  itemsets::capture::watch_new_triggers();
  RegisterXactCallback(itemsets::capture::on_transaction_event, nullptr);
  CacheRegisterSyscacheCallback(
      FOREIGNTABLEREL, [](Datum, int, uint32) { itemsets::capture::known_upkeep = {}; }, 0);
}

const itemsets::capture::Interface* itemsets_capture_interface() {
  using namespace itemsets::capture;
  static constexpr Interface interface = {
      [](Oid stream) -> const List* {
        return find_notes(stream) == nullptr ? NIL : find_notes(stream)->notes;
      },
      worker_slots, wake_worker, [] { transaction.wakes_worker = true; }, pass_triggers_down};
  return &interface;
}
}
#pragma GCC visibility pop
