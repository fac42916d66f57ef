// The part of the update from 0.1.0 that SQL cannot do. sql/upgrade/ has the rest.
#include <format>

#include "stream/store/table_store.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "stream/objects/commands.hpp"
#include "stream/objects/expressions.hpp"
#include "stream/objects/public_views.hpp"
#include "stream/source/statement.hpp"

extern "C" {
#include <commands/extension.h>
#include <executor/executor.h>
#include <utils/numeric.h>
}

namespace itemsets::stream {
namespace {

using pg::call;

// In the order of the columns of a stream's key.
constexpr std::array old_endings = {"top_k",  "top_k_items",   "stats",
                                    "events", "top_k_history", "stats_history"};

NullableDatum field_of(Datum row, const char* name) {
  NullableDatum field = {};
  field.value = GetAttributeByName(DatumGetHeapTupleHeader(row), name, &field.isnull);
  return field;
}

std::span<NullableDatum> elements_of(Datum array) {
  ArrayType* whole = DatumGetArrayTypeP(array);
  const int count = ArrayGetNItems(ARR_NDIM(whole), ARR_DIMS(whole));
  const std::span elements(static_cast<NullableDatum*>(palloc(count * sizeof(NullableDatum))), count);
  ArrayIterator iterator = array_create_iterator(whole, 0, nullptr);
  for (NullableDatum& element : elements) array_iterate(iterator, &element.value, &element.isnull);
  return elements;
}

Definition old_definition(Datum row, Oid schema) {
  Definition definition;
  use_setting("search_path", c_string(field_of(row, "search_path").value));
  remember_settings(definition, schema);
  use_setting("search_path", "pg_catalog, pg_temp");
  definition.set(arg::date_order, c_string(field_of(row, "date_order").value));
  for (const Argument argument : arguments(arg::source, arg::keep_history))
    if (const NullableDatum field = field_of(row, info_of(argument).name); !field.isnull)
      definition.set(argument, text_from(field.value, info_of(argument).type));
  // These were defaults, and would now be limits that were given.
  for (const Argument argument : {arg::min_size, arg::min_support})
    if (definition.is(argument, "1")) definition.set(argument, nullptr);
  const char* endings = nullptr;
  for (const char* ending : old_endings) endings = joined(endings, ending, ",");
  definition.set(arg::views, psprintf("{%s}", endings));
  definition.set(arg::suspended, "true");
  return definition;
}

// The rest runs inside guard().

std::string_view utf8_of(Datum text) {
  return call([&] { return pg::to_utf8(as_text(pg::bytes_of(text))); });
}

Bound exact(NullableDatum text, Oid type) {
  if (text.isnull) return std::nullopt;
  return Bound(call([&] { return exact_text(value_from(c_string(text.value), type), type); }));
}

Cell cell_of(NullableDatum field, Column::Type type, std::string& storage) {
  if (field.isnull) return {};
  switch (type) {
    using enum Column::Type;
    case integer:
      return whole(DatumGetInt32(field.value));
    case bigint:
      return whole(DatumGetInt64(field.value));
    case real:
      return DatumGetFloat8(field.value);
    case boolean:
      return DatumGetBool(field.value);
    case numeric: {
      const int decimals =
          call([&] { return DatumGetInt32(DirectFunctionCall1(numeric_scale, field.value)); });
      return Decimal{
          call([&] {
            return DatumGetInt64(DirectFunctionCall1(
                numeric_int8,
                DirectFunctionCall2(numeric_mul, field.value,
                                    pg::numeric_datum(powers_of_ten[std::min(decimals, max_decimals)], 0))));
          }),
          std::min(decimals, max_decimals)};
    }
    default:
      for (const NullableDatum& element :
           call([&] { return elements_of(value_from(c_string(field.value), TEXTARRAYOID)); }))
        storage.append(utf8_of(element.value)).push_back(item_separator);
      return std::string_view(storage).substr(0, storage.size() - 1);
  }
}

// The fields of the old rows have the names of the columns.
Rows rows_of(const Part& part, Datum list) {
  Rows rows;
  for (const NullableDatum& element : call([&] { return elements_of(list); })) {
    std::vector<Cell> cells;
    std::string itemset;
    for (const Column& column : part.columns)
      if (column.is_stored())
        cells.push_back(
            cell_of(call([&] { return field_of(element.value, column.name); }), column.type, itemset));
    rows.add(cells);
  }
  return rows;
}

// Nothing tells whether the source still has the sales of a past window, so each stays as stored.
void read_history(int64 old_id, const ShownTypes& types, Draft& draft) {
  History history;
  Statement().run(std::format("SELECT unnest(cuts) FROM itemsets_0_1.stream_progress WHERE id = {}", old_id),
                  [&](TupleTableSlot* row) {
                    history.cuts.push_back(exact({row->tts_values[0], row->tts_isnull[0]}, types.order));
                  });
  const std::string answers = std::format(
      "SELECT a, last_batch[1] FROM itemsets_0_1.stream_answers a JOIN itemsets_0_1.stream_progress p USING "
      "(id) "
      "WHERE id = {} ORDER BY NOT a.frozen, array_position(p.frozen, last_batch[1])",
      old_id);
  Statement().run(answers, [&](TupleTableSlot* row) {
    const auto field = [&](const char* name) {
      return call([&] { return field_of(row->tts_values[0], name); });
    };
    const Bound last_batch = exact({row->tts_values[1], row->tts_isnull[1]}, types.order);
    if (history.windows.empty() || history.windows.back().last_batch != last_batch)
      history.windows.emplace_back().id = ++history.last_id;
    KeptWindow& window = history.windows.back();
    window.last_batch = last_batch;
    window.range = {exact(field("window_start"), types.order), exact(field("window_end"), types.order)};
    window.is_full = DatumGetBool(field("is_full").value);
    window.is_sealed = DatumGetBool(field("frozen").value);
    window.is_current = !window.is_sealed;
    const GroupKey group(exact(field("group_key"), types.group));
    for (const char* ending : {"top_k", "stats", "events"}) {
      const Part& part = *view_ending(ending)->part;
      if (field(ending).isnull) continue;
      window.parts |= part.bit();
      draft.put({part.shelf(), window.id, id_of(group)},
                StoredAnswer{group, 0, DatumGetTimestampTz(field("computed_at").value),
                             rows_of(part, field(ending).value)});
    }
  });
  draft.put({Shelf::windows}, history);
}

[[noreturn]] void ask_for_update() {
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("streams need version 0.2.0 of extension pg_itemsets"),
          errhint("Run ALTER EXTENSION pg_itemsets UPDATE as a superuser."));
}

}  // namespace

// The new stream is suspended.
SQL_FUNCTION(itemsets_adopt_stream) {
  enum { definition_arg, owner_arg, schema_arg, lines_arg, views_arg };
  const Datum row = PG_GETARG_DATUM(definition_arg);
  const auto text_field = [&](const char* name) { return c_string(field_of(row, name).value); };
  const Caller updater = become(PG_GETARG_OID(owner_arg));
  Definition definition = old_definition(row, PG_GETARG_OID(schema_arg));
  use_time_zone(definition);
  if (!PG_ARGISNULL(lines_arg)) definition = spelled_out(definition, lines_of(PG_GETARG_OID(lines_arg)));
  PublicViews views;
  for (const auto [ending, view] : std::views::zip(old_endings, elements_of(PG_GETARG_DATUM(views_arg))))
    if (!view.isnull) views.ids[view_ending(ending)->place] = DatumGetObjectId(view.value);
  const auto type_in = [&](const char* name) {
    return DatumGetObjectId(value_from(text_field(name), REGTYPEOID));
  };
  const std::optional<Oid> items = views.ending("top_k_items");
  const ShownTypes types = {type_in("group_type"), type_in("order_type"),
                            items ? get_atttype(*items, leading_count + 3) : TEXTOID};
  const Stream stream = create_anchor(PG_GETARG_OID(schema_arg), text_field("name"), definition, types);
  update_views(stream, views, views.existing(), types);
  return_to(updater);

  const int64 old_id = DatumGetInt64(field_of(row, "id").value);
  pg::guard([&] {
    const TableStore store(stream.id);
    Draft draft(store);
    in_savepoint([&] {
      call([&] {
        become(GetUserId());
        use_time_zone(definition);
      });
      read_history(old_id, types, draft);
    });
    save_draft(stream.id, draft);
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(itemsets_outside_extension) {
  const bool was_creating = std::exchange(creating_extension, false);
  run_sql(c_string(PG_GETARG_DATUM(0)));
  creating_extension = was_creating;
  PG_RETURN_VOID();
}

SQL_FUNCTION(itemsets_lock_together) {
  List* relations = NIL;
  for (const NullableDatum& element : elements_of(PG_GETARG_DATUM(0)))
    if (!element.isnull) relations = lappend_oid(relations, DatumGetObjectId(element.value));
  lock_together(relations, AccessExclusiveLock);
  PG_RETURN_VOID();
}

// Until the update, the catalog of 0.1.0 calls these. Sales go on, and are read from the source afterwards.
SQL_FUNCTION(itemsets_capture) { return 0; }
SQL_FUNCTION(itemsets_enter) { ask_for_update(); }
SQL_FUNCTION(itemsets_read) { ask_for_update(); }
SQL_FUNCTION(itemsets_ignore_publisher) { return 0; }

}  // namespace itemsets::stream
