// itemsets.compress and itemsets.item_list.
#include "core/links/compress.hpp"

#include "pg/datums.hpp"
#include "pg/derived_value.hpp"
#include "pg/rows.hpp"

extern "C" {
#include <utils/array.h>
}

namespace itemsets::pg {
namespace {

// The batches of a window are compressed one after another, often a statement each, so the links of the
// last window outlive the call.
const NamedItemsets& links_of_window(const Value& window) {
  static std::optional<uint64_t> fingerprint;
  static NamedItemsets links;
  if (fingerprint != window.fingerprint()) {
    links = links_for(window);
    fingerprint = window.fingerprint();
  }
  return links;
}

}  // namespace

SQL_FUNCTION(itemsets_compress) {
  return return_derived(fcinfo, [](const Value& value) { return compress(value); });
}

SQL_FUNCTION(itemsets_compress_with_links) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const ByteSpan window = PG_ARGISNULL(1) ? ByteSpan() : bytes_of(PG_GETARG_DATUM(1));
  return return_derived(fcinfo, [&](const Value& value) {
    const NamedItemsets none;
    return compress(value, window.empty() ? none : links_of_window(Value(window)));
  });
}

SQL_FUNCTION(itemsets_item_list) {
  start_rows(fcinfo);
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(0));
  guard_limited([&] {
    const ItemList list = item_list(Value(bytes));
    add_rows(fcinfo, list.entries.size(), [&](size_t index, Row& row) {
      const LinkEntry& entry = list.entries[index];
      const auto size = static_cast<int>(entry.items.size());
      auto* items = static_cast<Datum*>(palloc(size * sizeof(Datum)));
      for (int at = 0; at < size; ++at) items[at] = name_datum(list.item_names, entry.items[at]);
      row.add(Int32GetDatum(static_cast<int32>(index + 1)))
          .add(PointerGetDatum(construct_array(items, size, TEXTOID, -1, false, TYPALIGN_INT)))
          .add(Int64GetDatum(entry.support))
          .add(Int64GetDatum(entry.saved_bytes));
    });
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
