// The core's values as PostgreSQL's, and back. Names are UTF-8 in the core.
#pragma once

#include <string>
#include <vector>

#include "core/baskets/value.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// These call the backend, and do not throw.

inline ByteSpan bytes_of(Datum datum) {
  const auto* plain = reinterpret_cast<const varlena*>(DatumGetPointer(datum));
  if (VARATT_IS_EXTERNAL(plain) || VARATT_IS_COMPRESSED(plain)) plain = PG_DETOAST_DATUM_PACKED(datum);
  return {reinterpret_cast<const uint8_t*>(VARDATA_ANY(plain)), VARSIZE_ANY_EXHDR(plain)};
}

// Whether the database's text differs from the core's.
bool needs_conversion();
std::string_view to_utf8(std::string_view text);
Datum text_datum(std::string_view utf8);
Datum name_datum(const Names& names, size_t index);
Datum numeric_datum(Utility utility, int decimals);

// These run inside guard().

// A baskets argument, decoded; no baskets if it is NULL.
Batch batch_argument(FunctionCallInfo fcinfo, int number);
Datum baskets_datum(const Value& value);
// NULL where there is no basket, as from an aggregate over no rows.
Datum return_baskets(FunctionCallInfo fcinfo, const Value& value);
// The elements of a text[] argument; none if it is NULL.
std::vector<std::string> items_argument(FunctionCallInfo fcinfo, int number, const char* name);
// The same, but passes over NULL elements, which that one refuses.
std::vector<std::string> non_null_items(FunctionCallInfo fcinfo, int number);

}  // namespace itemsets::pg
