// From the rows that a stream stores to those of its anchor.
#pragma once

#include "core/stream/show.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "stream/objects/columns.hpp"
#include "stream/source/lines.hpp"

extern "C" {
#include <executor/executor.h>
}

namespace itemsets::stream {

// A set can have hundreds of items, so these two copy bytes where they can.

inline Datum joined_items(std::string_view items, std::string_view joint, std::string_view ends = "") {
  char* const text = static_cast<char*>(palloc(items.size() * joint.size() + ends.size()));
  char* end = text;
  if (!ends.empty()) *end++ = ends.front();
  for (const char byte : items) {
    if (byte == item_separator)
      end = std::ranges::copy(joint, end).out;
    else
      *end++ = byte;
  }
  if (!ends.empty()) *end++ = ends.back();
  return pg::text_datum({text, end});
}

// As an array of text prints.
inline Datum itemset_datum(std::string_view items) {
  static constexpr auto is_special = [] {
    std::array<bool, 256> table = {};
    for (const char byte : std::string_view("\"\\{}, \t\n\r\v\f")) table[byte] = true;
    return table;
  }();
  bool needs_quotes = false;
  int count = 0;
  size_t start = 0;
  for (size_t at = 0; at <= items.size(); ++at) {
    if (at < items.size() && items[at] != item_separator) {
      needs_quotes |= is_special[static_cast<uint8_t>(items[at])];
      continue;
    }
    needs_quotes |= at == start || (at - start == 4 && pg_strncasecmp(&items[start], "null", 4) == 0);
    start = at + 1;
    ++count;
  }
  if (!needs_quotes) return joined_items(items, ",", "{}");

  auto* elements = static_cast<Datum*>(palloc(count * sizeof(Datum)));
  for (Datum& element : std::span(elements, count)) {
    const std::string_view item = items.substr(0, items.find(item_separator));
    element = pg::text_datum(item);
    items.remove_prefix(std::min(item.size() + 1, items.size()));
  }
  return CStringGetTextDatum(text_from(
      PointerGetDatum(construct_array(elements, count, TEXTOID, -1, false, TYPALIGN_INT)), TEXTARRAYOID));
}

// Turns the cells of a view into rows of the anchor. Backend code.
class RowWriter {
 public:
  RowWriter(Relation anchor, const Part& part, Tuplestorestate* rows)
      : part_(part),
        rows_(rows),
        row_(MakeSingleTupleTableSlot(CreateTupleDescCopy(RelationGetDescr(anchor)), &TTSOpsVirtual)),
        memory_(AllocSetContextCreate(CurrentMemoryContext, "itemsets row", ALLOCSET_DEFAULT_SIZES)) {
    heading_memory_ = AllocSetContextCreate(CurrentMemoryContext, "itemsets heading", ALLOCSET_SMALL_SIZES);
    itemset_memory_ = AllocSetContextCreate(CurrentMemoryContext, "itemsets set", ALLOCSET_DEFAULT_SIZES);
    ExecStoreAllNullTuple(row_);
    for (int at = 0; at < leading_count; ++at)
      add_column(anchor, leading_columns[at].name, ShownTypes{}.leading()[at]);
    for (const Column& column : part.columns) add_column(anchor, column.name, type_of(column));
  }

  void begin(const Heading& heading) {
    MemoryContextReset(heading_memory_);
    MemoryContext caller = MemoryContextSwitchTo(heading_memory_);
    const std::array<std::optional<std::string_view>, 3> texts = {heading.group, heading.range.low,
                                                                  heading.range.high};
    for (const auto [at, text] : std::views::enumerate(texts))
      set(at, {text ? from_exact_text(*text, type_at(at)) : 0, !text});
    set(is_full_column, {BoolGetDatum(heading.is_full), false});
    set(computed_at_column, {TimestampTzGetDatum(heading.computed_at), false});
    MemoryContextSwitchTo(caller);
  }

  void add(std::span<const Cell> cells) {
    MemoryContext caller = MemoryContextSwitchTo(memory_);
    for (size_t at = 0; at < cells.size(); ++at)
      set(leading_count + at, datum_of(cells[at], part_.columns[at]));
    tuplestore_putvalues(rows_, row_->tts_tupleDescriptor, row_->tts_values, row_->tts_isnull);
    MemoryContextSwitchTo(caller);
    MemoryContextReset(memory_);
  }

 private:
  void add_column(Relation anchor, const char* name, Oid type) {
    const AttrNumber number = get_attnum(RelationGetRelid(anchor), name);
    places_ = lappend_int(places_, number - 1);
    if (number <= 0 || (OidIsValid(type) && type_at(list_length(places_) - 1) != type))
      ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
              errmsg("column \"%s\" of %s has been altered", name, RelationGetRelationName(anchor)));
  }

  Oid type_at(int column) const {
    return TupleDescAttr(row_->tts_tupleDescriptor, list_nth_int(places_, column))->atttypid;
  }

  void set(int column, NullableDatum datum) {
    row_->tts_values[list_nth_int(places_, column)] = datum.value;
    row_->tts_isnull[list_nth_int(places_, column)] = datum.isnull;
  }

  NullableDatum datum_of(const Cell& cell, const Column& column) {
    const Oid type = type_of(column);
    if (const auto* number = std::get_if<int64_t>(&cell);
        number != nullptr && (type == INT4OID || type == INT8OID))
      return {Int64GetDatum(type == INT4OID ? static_cast<int32>(*number) : *number), false};
    if (const auto* real = std::get_if<double>(&cell); real != nullptr && type == FLOAT8OID)
      return {Float8GetDatum(*real), false};
    if (const auto* flag = std::get_if<bool>(&cell); flag != nullptr && type == BOOLOID)
      return {BoolGetDatum(*flag), false};
    if (const auto* amount = std::get_if<Decimal>(&cell); amount != nullptr && type == NUMERICOID)
      return {pg::numeric_datum(amount->digits, amount->decimals), false};
    const auto* text = std::get_if<std::string_view>(&cell);
    if (text == nullptr || type != TEXTOID) return {0, true};
    if (column.type != Column::Type::itemset) return {joined_items(*text, " + "), false};
    // In `_top_k_items`, each item of a set has a row.
    if (*text != last_items_ || last_itemset_ == 0) remember_itemset(*text);
    return {last_itemset_, false};
  }

  void remember_itemset(std::string_view items) {
    const Datum itemset = itemset_datum(items);
    MemoryContextReset(itemset_memory_);
    MemoryContext caller = MemoryContextSwitchTo(itemset_memory_);
    last_items_ = {static_cast<char*>(memcpy(palloc(items.size()), items.data(), items.size())),
                   items.size()};
    last_itemset_ = PointerGetDatum(DatumGetTextPCopy(itemset));
    MemoryContextSwitchTo(caller);
  }

  const Part& part_;
  Tuplestorestate* rows_;
  TupleTableSlot* row_;
  MemoryContext memory_;
  List* places_ = NIL;
  MemoryContext heading_memory_;
  MemoryContext itemset_memory_;
  std::string_view last_items_;
  Datum last_itemset_ = 0;
};

}  // namespace itemsets::stream
