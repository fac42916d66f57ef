#include "core/runtime/threads.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/name_reader.hpp"

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_collation.h>
#include <lib/stringinfo.h>
#include <utils/builtins.h>
#include <utils/datetime.h>
#include <utils/json.h>
#include <utils/lsyscache.h>
#include <utils/numeric.h>
#include <utils/timestamp.h>
#include <utils/typcache.h>
}

namespace itemsets::pg {
namespace {

// The type that stands for this one in text_of(), or InvalidOid. Built-in types cost no catalog lookup.
Oid supported_type(Oid type, NameRole role) {
  switch (type) {
    case VARCHAROID:
      return TEXTOID;
    case INT2OID:
    case INT4OID:
    case INT8OID:
    case NUMERICOID:
    case TEXTOID:
    case BPCHAROID:
    case UUIDOID:
    case UNKNOWNOID:
      return type;
    case DATEOID:
    case TIMEOID:
    case TIMETZOID:
    case TIMESTAMPOID:
    case TIMESTAMPTZOID:
    case INTERVALOID:
    case RECORDOID:
      return role == NameRole::basket ? type : InvalidOid;
    default:
      break;
  }
  const char category = get_typtype(type);
  if (category == TYPTYPE_DOMAIN) return supported_type(getBaseType(type), role);
  if (category == TYPTYPE_COMPOSITE) return supported_type(RECORDOID, role);
  return category == TYPTYPE_ENUM ? ANYENUMOID : InvalidOid;
}

Oid require_supported(Oid type, NameRole role) {
  const Oid supported = supported_type(type, role);
  if (!OidIsValid(supported))
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("%s cannot be of type %s", role == NameRole::basket ? "a basket key" : "an item",
                   format_type_be(type)),
            errhint("Cast it, as in (%s)::%s.", role == NameRole::basket ? "basket" : "item",
                    type == FLOAT4OID || type == FLOAT8OID || type == MONEYOID ? "numeric" : "text"));
  return supported;
}

const char* output_of(PGFunction output, Datum value) {
  return DatumGetCString(DirectFunctionCall1(output, value));
}

// As DateStyle ISO prints it in UTC.
const char* moment_text(Oid type, Datum value) {
  char* text = JsonEncodeDateTime(nullptr, value, type == DATEOID ? DATEOID : TIMESTAMPOID, nullptr);
  char* time = strchr(text, 'T');
  if (time == nullptr) return text;
  *time = ' ';
  if (type != TIMESTAMPTZOID) return text;
  const int era = static_cast<int>(time + 1 - text + strcspn(time + 1, " "));
  return psprintf("%.*s+00%s", era, text, text + era);
}

// Justified, since '1 day' equals '24 hours'.
const char* interval_text(Datum value) {
#if PG_VERSION_NUM >= 170000
  if (INTERVAL_NOT_FINITE(DatumGetIntervalP(value))) return output_of(interval_out, value);
#endif
  pg_itm fields;
  interval2itm(*DatumGetIntervalP(DirectFunctionCall1(interval_justify_interval, value)), &fields);
  auto* text = static_cast<char*>(palloc(MAXDATELEN + 1));
  EncodeInterval(&fields, INTSTYLE_POSTGRES, text);
  return text;
}

std::string_view text_of(Oid type, Datum value);

void append_field(StringInfo row, std::string_view text) {
  const bool quoted = text.empty() || text.find_first_of("\"\\(), \t\n\r\v\f") != std::string_view::npos;
  if (quoted) appendStringInfoCharMacro(row, '"');
  for (const char c : text) {
    if (c == '"' || c == '\\') appendStringInfoCharMacro(row, c);
    appendStringInfoCharMacro(row, c);
  }
  if (quoted) appendStringInfoCharMacro(row, '"');
}

// In the syntax of a row literal, so that it casts back to the row's type.
std::string_view row_text(Datum value) {
  check_stack_depth();
  HeapTupleData tuple{};
  tuple.t_data = DatumGetHeapTupleHeader(value);
  tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
  TupleDesc fields =
      lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(tuple.t_data), HeapTupleHeaderGetTypMod(tuple.t_data));
  StringInfoData text;
  initStringInfo(&text);
  for (int index = 0; index < fields->natts; ++index) {
    const FormData_pg_attribute* field = TupleDescAttr(fields, index);
    if (field->attisdropped) continue;
    appendStringInfoChar(&text, text.len == 0 ? '(' : ',');
    const Oid type = require_supported(field->atttypid, NameRole::basket);
    require_deterministic(field->attcollation);
    bool is_null = false;
    const Datum content = heap_getattr(&tuple, index + 1, fields, &is_null);
    if (!is_null) append_field(&text, text_of(type, content));
  }
  ReleaseTupleDesc(fields);
  appendStringInfoString(&text, text.len == 0 ? "()" : ")");
  return {text.data, static_cast<size_t>(text.len)};
}

std::string_view text_of(Oid type, Datum value) {
  switch (type) {
    case TEXTOID:
      return as_text(bytes_of(value));
    case BPCHAROID:
      return unpadded(as_text(bytes_of(value)));
    case UNKNOWNOID:
      return DatumGetCString(value);
    case INT2OID:
      return output_of(int2out, value);
    case INT4OID:
      return output_of(int4out, value);
    case INT8OID:
      return output_of(int8out, value);
    case NUMERICOID:
      return numeric_normalize(DatumGetNumeric(value));
    case UUIDOID:
      return output_of(uuid_out, value);
    case ANYENUMOID:
      return output_of(enum_out, value);
    case TIMEOID:
      return output_of(time_out, value);
    case TIMETZOID:
      return output_of(timetz_out, value);
    case INTERVALOID:
      return interval_text(value);
    case RECORDOID:
      return row_text(value);
    default:
      return moment_text(type, value);
  }
}

}  // namespace

NameReader::NameReader(Oid type, NameRole role) : type_(require_supported(type, role)) {
  if (type_ == INT2OID || type_ == INT4OID || type_ == INT8OID) kind_ = NameKind::integer;
  if (type_ == NUMERICOID) kind_ = NameKind::numeric;
  if (kind_ == NameKind::integer) form_ = Form::integer;
  if ((type_ == TEXTOID || type_ == BPCHAROID) && !needs_conversion()) form_ = Form::text;
  if (type_ == UUIDOID) form_ = Form::uuid;
  get_typlenbyval(type, &length_, &by_value_);
}

std::string_view NameReader::text(Datum value) const { return to_utf8(text_of(type_, value)); }

// As uuid_out would, which takes ten times as long.
Names uuid_names(const Names& uuids) {
  static constexpr std::array<uint8_t, 16> places{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
  std::array<char, 36> text;
  text.fill('-');
  Names names(NameKind::text);
  names.reserve(uuids.size(), uuids.size() * text.size());
  for (size_t index = 0; index < uuids.size(); ++index) {
    checkpoint(index);
    const std::string_view bytes = uuids[index].text;
    for (size_t at = 0; at < places.size(); ++at) {
      constexpr const char* digits = "0123456789abcdef";
      text[places[at]] = digits[static_cast<uint8_t>(bytes[at]) / 16];
      text[places[at] + 1] = digits[static_cast<uint8_t>(bytes[at]) % 16];
    }
    names.push_back(name_of(NameKind::text, {text.data(), text.size()}));
  }
  return names;
}

void require_deterministic(Oid collation) {
  if (OidIsValid(collation) && collation != DEFAULT_COLLATION_OID &&
      !get_collation_isdeterministic(collation))
    ereport(
        ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
        errmsg("basket keys and items cannot have the nondeterministic collation \"%s\"",
               get_collation_name(collation)),
        errhint(
            "Reduce them to one spelling and change the collation, as in lower(item COLLATE \"default\")."));
}

}  // namespace itemsets::pg
