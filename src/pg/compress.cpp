// itemsets.compress and itemsets.item_list.
#include "core/links/compress.hpp"

#include "pg/datums.hpp"
#include "pg/derived_value.hpp"
#include "pg/rows.hpp"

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
  const auto window = PG_ARGISNULL(1) ? std::nullopt : std::optional(bytes_of(PG_GETARG_DATUM(1)));
  return return_derived(fcinfo, [&](const Value& value) {
    const NamedItemsets none;
    return compress(value, window ? links_of_window(Value(*window)) : none);
  });
}

SQL_FUNCTION(itemsets_item_list) {
  start_rows(fcinfo);
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(0));
  guard_limited([&] {
    const ItemList list = item_list(Value(bytes));
    const ItemTexts texts(list.item_names);
    add_rows(fcinfo, list.entries.size(), [&](size_t index, Row& row) {
      const LinkEntry& entry = list.entries[index];
      row.add(Int32GetDatum(static_cast<int32>(index + 1)))
          .add(texts.array(entry.items))
          .add(Int64GetDatum(entry.support))
          .add(Int64GetDatum(entry.saved_bytes));
    });
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
