// Functions that read or change a baskets value without searching it.
#include "core/baskets/edit.hpp"
#include "core/baskets/inspector.hpp"
#include "core/links/compress.hpp"
#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/derived_value.hpp"
#include "pg/kept_index.hpp"
#include "pg/rows.hpp"

namespace itemsets::pg {
namespace {

// Calls report(batch, inspection) about the itemset in the second argument.
template <class Report>
Datum return_inspection(FunctionCallInfo fcinfo, const Report& report) {
  start_rows(fcinfo);
  auto& kept = call_site_state<KeptIndex<Inspector>>(fcinfo);
  guard_limited(kept.held, [&] {
    Inspector& inspector = kept.index_of(fcinfo);
    report(inspector.batch(), inspector.inspect(items_argument(fcinfo, 1, "items")));
  });
  PG_RETURN_VOID();
}

}  // namespace

SQL_FUNCTION(itemsets_lines) {
  start_rows(fcinfo);
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(0));
  guard_limited([&] {
    const Batch batch = decode(Value(bytes));
    const ItemTexts items(batch.item_names);
    size_t basket = 0;
    add_rows(fcinfo, batch.line_count(), [&](size_t line, Row& row) {
      if (line == batch.starts[basket + 1]) ++basket;
      row.add(name_datum(batch.keys, basket))
          .add(items.text(batch.items[line]))
          .add(numeric_datum(batch.utilities[line], batch.decimals));
    });
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(itemsets_describe) {
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(0));
  return guard_limited([&] {
    const Value value(bytes);
    const Batch batch = decode(value);
    const int64_t saved = saved_bytes(value);
    return call([&] {
      Row row;
      row.add(Int64GetDatum(batch.basket_count()))
          .add(Int64GetDatum(static_cast<int64>(batch.line_count())))
          .add(Int64GetDatum(batch.item_names.size()))
          .add(numeric_datum(total_utility(batch), batch.decimals))
          .add(Int64GetDatum(static_cast<int64>(bytes.size())))
          .add(Int64GetDatum(saved));
      return composite_datum(fcinfo, row);
    });
  });
}

SQL_FUNCTION(itemsets_scale) {
  const double factor = PG_GETARG_FLOAT8(1);
  return return_derived(fcinfo, [&](const Value& value) { return encode(scaled(decode(value), factor)); });
}

SQL_FUNCTION(itemsets_limit_basket_size) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  if (PG_ARGISNULL(1)) PG_RETURN_DATUM(PG_GETARG_DATUM(0));
  const int32 max_items = PG_GETARG_INT32(1);
  if (max_items < 1)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("max_items must be at least 1, not %d", max_items));
  return return_derived(
      fcinfo, [&](const Value& value) { return encode(with_baskets_up_to(decode(value), max_items)); });
}

SQL_FUNCTION(itemsets_without_baskets) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  if (PG_ARGISNULL(1)) PG_RETURN_DATUM(PG_GETARG_DATUM(0));
  const ByteSpan keys = bytes_of(PG_GETARG_DATUM(1));
  return return_derived(fcinfo, [&](const Value& value) { return without_baskets(value, Value(keys)); });
}

SQL_FUNCTION(itemsets_shares_baskets) {
  const ByteSpan one = bytes_of(PG_GETARG_DATUM(0));
  const ByteSpan other = bytes_of(PG_GETARG_DATUM(1));
  PG_RETURN_BOOL(guard_limited([&] { return holds_any(Value(one), keys_of(Value(other))); }));
}

SQL_FUNCTION(itemsets_inspect) {
  return return_inspection(fcinfo, [&](const Batch& batch, const Inspection& inspection) {
    add_rows(fcinfo, inspection.items.size(), [&](size_t index, Row& row) {
      const ItemShare& share = inspection.items[index];
      row.add(text_datum(share.item))
          .add(numeric_datum(share.utility, batch.decimals))
          .add(Float8GetDatum(inspection.confidence(index)), share.support_of_rest == 0);
    });
  });
}

SQL_FUNCTION(itemsets_baskets_with) {
  return return_inspection(fcinfo, [&](const Batch& batch, const Inspection& inspection) {
    add_rows(fcinfo, inspection.baskets.size(), [&](size_t index, Row& row) {
      const BasketShare& share = inspection.baskets[index];
      row.add(name_datum(batch.keys, share.basket)).add(numeric_datum(share.utility, batch.decimals));
    });
  });
}

}  // namespace itemsets::pg
