#include "stream/source/changes.hpp"
#include "core/baskets/dictionary.hpp"
// The core's headers come before PostgreSQL's.
#include "capture/capture.hpp"
#include "pg/name_reader.hpp"
#include "pg/settings.hpp"
#include "stream/store/log.hpp"

extern "C" {
#include <executor/executor.h>
#include <nodes/makefuncs.h>
#include <optimizer/optimizer.h>
#include <utils/datum.h>
}

namespace itemsets::stream {
namespace {

// Past this, reading the window again is no slower.
constexpr int most_changed_keys = 500'000;
// The keys are copied several times, in memory that is not counted, so they may fill one part in so many.
constexpr size_t memory_parts = 16;

// Calls visit(keys), as a Note has them, until it returns false. A note counts only if its table is one that
// the stream reads, since anyone may put a trigger on a table of their own.
template <class Visit>
void scan_notes(const Stream& stream, const SourceState& source, const Visit& visit) {
  for (const auto* note : each<capture::Note>(capture::library().notes_for(stream.id)))
    if (list_member_oid(source.tables, note->table) && !visit(std::span(note->keys, note->size))) return;
  scan_log(stream.id, [&](const LogRow& row) {
    if (!list_member_oid(source.tables, row.table)) return true;
    bytea* keys = DatumGetByteaPP(row.keys);
    return visit(std::span(VARDATA_ANY(keys), VARSIZE_ANY_EXHDR(keys)));
  });
}

// Makes basket keys of the columns that were noted. Backend code.
class KeyMaker {
 public:
  KeyMaker(const Lines& lines, std::span<Changes::KeyPart> parts) : parts_(parts) {
    const List* columns = lines.key_variables();
    List* expressions = copy_of(lines.basket);
    for (Var* variable : each<Var>(pull_vars_of_level(as_node(expressions), 0))) {
      const auto listed = each<Var>(columns);
      variable->varattno =
          1 + (std::ranges::find_if(listed, [&](const Var* column) { return equal(column, variable); }) -
               listed.begin());
    }
    context_ = CreateStandaloneExprContext();
    context_->ecxt_scantuple =
        MakeSingleTupleTableSlot(ExecTypeFromExprList(const_cast<List*>(columns)), &TTSOpsVirtual);
    for (Expr* part : each<Expr>(expressions))
      states_ = lappend(states_, ExecInitExpr(expression_planner(part), nullptr));
    key_ = MakeSingleTupleTableSlot(BlessTupleDesc(ExecTypeFromExprList(expressions)), &TTSOpsVirtual);
    keys_ = initArrayResult(parts.size() == 1 ? parts[0].type : RECORDOID, CurrentMemoryContext, false);
  }

  // False if they do not say what changed.
  bool add(std::span<char> noted) {
    TupleTableSlot* row = context_->ecxt_scantuple;
    const int width = row->tts_tupleDescriptor->natts;
    if (noted.empty() || noted[0] != width) return false;
    std::array<Oid, FUNC_MAX_ARGS> types;
    memcpy(types.data(), &noted[1], width * sizeof(Oid));
    if (!std::ranges::all_of(std::span(types).first(width), capture::can_log_type)) return false;
    std::array<Oid, FUNC_MAX_ARGS> wanted;
    for (int field = 0; field < width; ++field)
      wanted[field] = getBaseType(TupleDescAttr(row->tts_tupleDescriptor, field)->atttypid);
    for (char* next = noted.data() + 1 + width * sizeof(Oid); next < noted.data() + noted.size();) {
      CHECK_FOR_INTERRUPTS();
      if (keys_->nelems == most_changed_keys) return false;
      ResetExprContext(context_);
      MemoryContext caller = MemoryContextSwitchTo(context_->ecxt_per_tuple_memory);
      ExecClearTuple(row);
      for (int field = 0; field < width; ++field) {
        Datum& value = row->tts_values[field] = datumRestore(&next, &row->tts_isnull[field]);
        if (!row->tts_isnull[field] && types[field] != wanted[field])
          value = value_from(text_from(value, types[field]), wanted[field]);
      }
      ExecStoreVirtualTuple(row);
      add_key();
      MemoryContextSwitchTo(caller);
    }
    return true;
  }

  const ArrayBuildState* keys() const { return keys_; }

 private:
  void add_key() {
    for (auto [place, part] : std::views::enumerate(parts_)) {
      bool& is_null = key_->tts_isnull[place];
      const Datum value = key_->tts_values[place] =
          ExecEvalExpr(each<ExprState>(states_)[place], context_, &is_null);
      part.has_null |= is_null;
      if (!is_null) accumArrayResult(part.values, value, false, part.type, nullptr);
    }
    if (parts_.size() == 1 && key_->tts_isnull[0]) return;
    const Datum key = parts_.size() == 1
                          ? key_->tts_values[0]
                          : HeapTupleGetDatum(heap_form_tuple(key_->tts_tupleDescriptor, key_->tts_values,
                                                              key_->tts_isnull));
    accumArrayResult(keys_, key, false, keys_->element_type, nullptr);
  }

  std::span<Changes::KeyPart> parts_;
  ExprContext* context_;
  List* states_ = NIL;
  TupleTableSlot* key_;
  ArrayBuildState* keys_;
};

Names names_of(const ArrayBuildState* keys) {
  const pg::NameReader reader =
      *pg::call([&] { return std::optional(pg::NameReader(keys->element_type, pg::NameRole::basket)); });
  Names names(reader.kind());
  for (const Datum key : std::span(keys->dvalues, keys->nelems))
    names.push_back(reader.kind() == NameKind::integer
                        ? Name{reader.integer(key), {}}
                        : name_of(reader.kind(), pg::call([&] { return reader.text(key); })));
  return rank_names(names).distinct;
}

}  // namespace

bool has_changes(const Stream& stream, const SourceState& source) {
  bool found = false;
  pg::call([&] { scan_notes(stream, source, [&](std::span<char>) { return !(found = true); }); });
  return found;
}

Changes changes_of(const Stream& stream, const SourceState& source, const Lines& lines) {
  Changes changes;
  changes.parts.resize(list_length(lines.basket));
  const ArrayBuildState* keys = pg::call([&]() -> const ArrayBuildState* {
    for (auto [part, expression] : std::views::zip(changes.parts, each<Node>(lines.basket)))
      part = {base_type_of(expression),
              initArrayResult(base_type_of(expression), CurrentMemoryContext, false), false};
    KeyMaker maker(lines, changes.parts);
    bool is_known = true;
    size_t bytes = 0;
    scan_notes(stream, source, [&](std::span<char> noted) {
      bytes += noted.size();
      return is_known = bytes <= pg::max_memory_bytes() / memory_parts && maker.add(noted);
    });
    return is_known ? maker.keys() : nullptr;
  });
  if (keys != nullptr) changes.keys = names_of(keys);
  return changes;
}

}  // namespace itemsets::stream
