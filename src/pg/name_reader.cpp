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
#include <utils/syscache.h>
#include <utils/timestamp.h>
#include <utils/typcache.h>
}

namespace itemsets::pg {
namespace {

// The type that stands for this one in text_of(). Built-in types cost no catalog lookup.
std::optional<Oid> supported_type(Oid type, NameRole role) {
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
      return role == NameRole::basket ? std::optional(type) : std::nullopt;
    default:
      break;
  }
  const char category = get_typtype(type);
  if (category == TYPTYPE_DOMAIN) return supported_type(getBaseType(type), role);
  if (category == TYPTYPE_COMPOSITE) return supported_type(RECORDOID, role);
  if (category == TYPTYPE_ENUM) return ANYENUMOID;
  return std::nullopt;
}

// The types of other extensions have no fixed oid.
bool is_named(Oid type, const char* name) {
  HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
  const bool matches = namestrcmp(&reinterpret_cast<Form_pg_type>(GETSTRUCT(tuple))->typname, name) == 0;
  ReleaseSysCache(tuple);
  return matches;
}

// A cast to text would make one item of a whole cart, and several of one that citext or jsonb holds equal.
int hint_at_cure(Oid type, NameRole role) {
  const bool is_item = role == NameRole::item;
  const char* argument = is_item ? "item" : "basket";
  if (is_item && type_is_array(type))
    return errhint("Make a row of each element, as in FROM orders, unnest(cart) AS item.");
  if (type == JSONOID || type == JSONBOID)
    return is_item
               ? errhint(
                     "Take the field that names it, as in item ->> 'sku'. If it is a whole cart, make a row "
                     "of each element, as in FROM orders, %s_array_elements_text(cart) AS item.",
                     format_type_be(type))
               : errhint("Take the field that identifies it, as in basket ->> 'id'.");
  if (is_named(type, "citext"))
    return errhint("Reduce it to one spelling, as in lower((%s)::text).", argument);
  if (is_named(type, "baskets"))
    return errhint("A value that is already collected takes no item or utility.");
  const bool is_number = type == FLOAT4OID || type == FLOAT8OID || type == MONEYOID;
  return errhint("Cast it, as in (%s)::%s.", argument, is_number ? "numeric" : "text");
}

Oid require_supported(Oid type, NameRole role) {
  if (const auto supported = supported_type(type, role)) return *supported;
  ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
          errmsg("%s cannot be of type %s", role == NameRole::basket ? "a basket key" : "an item",
                 format_type_be(type)),
          hint_at_cure(getBaseType(type), role));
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

// uuid_out allocates for each, which adds about a sixth to collecting baskets whose keys are uuids.
Names uuid_names(const Names& uuids) {
  constexpr std::array<size_t, 5> group_bytes{4, 2, 2, 2, 6};
  std::string text = "00000000-0000-0000-0000-000000000000";
  Names names(NameKind::text);
  names.reserve(uuids.size(), uuids.size() * text.size());
  for (size_t index = 0; index < uuids.size(); ++index) {
    checkpoint(index);
    const char* bytes = uuids[index].text.data();
    for (size_t at = 0; const size_t size : group_bytes)
      at += hex_encode(std::exchange(bytes, bytes + size), size, &text[at]) + 1;
    names.push_back(name_of(NameKind::text, text));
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
