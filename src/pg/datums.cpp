#include "pg/datums.hpp"

#include "pg/numeric_layout.hpp"

extern "C" {
#include <mb/pg_wchar.h>
#include <utils/array.h>
#include <utils/builtins.h>
}

namespace itemsets::pg {
namespace {

// SQL_ASCII gives bytes no meaning, so there they pass as they are.
bool is_raw_encoding() { return GetDatabaseEncoding() == PG_SQL_ASCII; }

std::string_view converted(std::string_view text, char* (*convert)(const char*, int, int)) {
  const char* result = convert(text.data(), static_cast<int>(text.size()), PG_UTF8);
  return result == text.data() ? text : result;
}

}  // namespace

bool needs_conversion() { return GetDatabaseEncoding() != PG_UTF8 && !is_raw_encoding(); }

std::string_view to_utf8(std::string_view text) {
  return needs_conversion() ? converted(text, pg_server_to_any) : text;
}

Datum text_datum(std::string_view utf8) {
  // The conversion also checks the encoding, which a value from elsewhere may break.
  const std::string_view text = is_raw_encoding() ? utf8 : converted(utf8, pg_any_to_server);
  return PointerGetDatum(
      cstring_to_text_with_len(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
}

Datum name_datum(const Names& names, size_t index) {
  if (names.kind() != NameKind::integer) return text_datum(names[index].text);
  char digits[MAXINT8LEN + 1];
  return PointerGetDatum(cstring_to_text_with_len(digits, pg_lltoa(names[index].order, digits)));
}

// PostgreSQL takes longer to scale an integer than to store a whole row, so this writes the short form
// itself, with no zero digit at either end.
Datum numeric_datum(Utility utility, int decimals) {
  using namespace numeric_layout;
  constexpr int fraction_digits = 2;
  constexpr uint64_t fraction_units = base * base;
  const auto unit = static_cast<uint64_t>(powers_of_ten[decimals]);
  const uint64_t fraction = magnitude(utility) % unit * (fraction_units / unit);
  std::array<uint16_t, 8> words;  // a header, five digits for any whole part, and the fraction
  auto first = words.end();
  auto end = words.end();
  *--first = fraction % base;
  *--first = fraction / base;
  for (uint64_t whole = magnitude(utility) / unit; whole != 0; whole /= base) *--first = whole % base;
  while (first != end && *first == 0) ++first;
  const auto weight = utility == 0 ? 0 : end - first - fraction_digits - 1;
  while (first != end && end[-1] == 0) --end;
  *--first = short_form | (utility < 0 ? short_negative : 0) | decimals << short_decimals_shift |
             (weight & (short_weight_sign | short_weight));

  const size_t size = (end - first) * sizeof *first;
  auto* numeric = static_cast<varlena*>(palloc(VARHDRSZ + size));
  SET_VARSIZE(numeric, VARHDRSZ + size);
  std::memcpy(VARDATA(numeric), first, size);
  return PointerGetDatum(numeric);
}

Batch batch_argument(FunctionCallInfo fcinfo, int number) {
  if (PG_ARGISNULL(number)) return {};
  return decode(Value(call([&] { return bytes_of(PG_GETARG_DATUM(number)); })));
}

Datum baskets_datum(const Value& value) {
  const size_t size = VARHDRSZ + value.byte_count();
  auto* result = call([&] { return static_cast<bytea*>(palloc(size)); });
  SET_VARSIZE(result, size);
  value.write(reinterpret_cast<uint8_t*>(VARDATA(result)));
  return PointerGetDatum(result);
}

Datum return_baskets(FunctionCallInfo fcinfo, const Value& value) {
  if (value.segments().empty()) PG_RETURN_NULL();
  return baskets_datum(value);
}

std::vector<std::string> items_argument(FunctionCallInfo fcinfo, int number, const char* name) {
  if (PG_ARGISNULL(number)) return {};
  call([&] {
    if (array_contains_nulls(PG_GETARG_ARRAYTYPE_P(number)))
      ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("%s must not contain nulls", name));
  });
  return non_null_items(fcinfo, number);
}

std::vector<std::string> non_null_items(FunctionCallInfo fcinfo, int number) {
  if (PG_ARGISNULL(number)) return {};
  size_t count = 0;
  const std::string_view* items = call([&] {
    Datum* elements = nullptr;
    bool* nulls = nullptr;
    int size = 0;
    deconstruct_array(PG_GETARG_ARRAYTYPE_P(number), TEXTOID, -1, false, TYPALIGN_INT, &elements, &nulls,
                      &size);
    auto* texts = static_cast<std::string_view*>(palloc(size * sizeof(std::string_view)));
    for (int index = 0; index < size; ++index)
      if (!nulls[index]) texts[count++] = to_utf8(as_text(bytes_of(elements[index])));
    return texts;
  });
  return {items, items + count};
}

}  // namespace itemsets::pg
