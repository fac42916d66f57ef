#include "pg/rows.hpp"

#include <cmath>

#include "pg/datums.hpp"

extern "C" {
#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/array.h>
#include <utils/memutils.h>
#include <utils/tuplestore.h>
#include <utils/typcache.h>
}

namespace itemsets::pg {
namespace {

// Every factor after the first is at least 1, so this overflows only where the lift does.
double lift_of(const Itemset& itemset, const Answer& answer) {
  double lift = static_cast<double>(itemset.support) / answer.item_supports[itemset.items[0]];
  for (const ItemId item : std::span(itemset.items).subspan(1))
    lift *= static_cast<double>(answer.basket_count) / answer.item_supports[item];
  return lift;
}

}  // namespace

void start_rows(FunctionCallInfo fcinfo) { InitMaterializedSRF(fcinfo, 0); }

void add_rows(FunctionCallInfo fcinfo, size_t count, const std::function<void(size_t, Row&)>& fill) {
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  call([&] {
    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "itemsets row", ALLOCSET_DEFAULT_SIZES);
    MemoryContext outer = MemoryContextSwitchTo(scratch);
    for (size_t index = 0; index < count; ++index) {
      CHECK_FOR_INTERRUPTS();
      Row row;
      fill(index, row);
      tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.nulls);
      MemoryContextReset(scratch);
    }
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(scratch);
  });
}

Datum composite_datum(FunctionCallInfo fcinfo, Row& row) {
  TupleDesc columns = nullptr;
  if (get_call_result_type(fcinfo, nullptr, &columns) != TYPEFUNC_COMPOSITE)
    elog(ERROR, "return type must be a row type");
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), row.values, row.nulls));
}

ItemsetColumns::ItemsetColumns(const Answer& answer)
    : answer_(answer), context_(CurrentMemoryContext), texts_(answer.item_names.size(), 0) {}

void ItemsetColumns::fill(size_t index, Row& row) const {
  const Itemset& itemset = answer_.itemsets[index];
  const size_t size = itemset.items.size();
  auto* items = static_cast<Datum*>(palloc(size * sizeof(Datum)));
  MemoryContext outer = MemoryContextSwitchTo(context_);
  for (size_t at = 0; at < size; ++at) {
    Datum& text = texts_[itemset.items[at]];
    if (text == 0) text = name_datum(answer_.item_names, itemset.items[at]);
    items[at] = text;
  }
  MemoryContextSwitchTo(outer);
  const double lift = lift_of(itemset, answer_);
  const auto total = static_cast<double>(answer_.total_utility);
  row.add(Int32GetDatum(static_cast<int32>(index + 1)))
      .add(PointerGetDatum(construct_array(items, static_cast<int>(size), TEXTOID, -1, false, TYPALIGN_INT)))
      .add(numeric_datum(itemset.utility, answer_.decimals))
      .add(Int64GetDatum(itemset.support))
      .add(Float8GetDatum(total > 0 ? static_cast<double>(itemset.utility) / total : 0), total <= 0)
      .add(Float8GetDatum(static_cast<double>(itemset.support) / answer_.basket_count))
      .add(Float8GetDatum(lift), std::isinf(lift));
}

void add_itemset_rows(FunctionCallInfo fcinfo, const Answer& answer) {
  const ItemsetColumns columns(answer);
  add_rows(fcinfo, answer.itemsets.size(), [&](size_t index, Row& row) { columns.fill(index, row); });
}

Datum itemset_array(const Answer& answer, Oid itemset_type) {
  const ItemsetColumns columns(answer);
  Vector<Datum> elements(answer.itemsets.size());
  return call([&] {
    TupleDesc description = lookup_rowtype_tupdesc(itemset_type, -1);
    for (size_t index = 0; index < elements.size(); ++index) {
      CHECK_FOR_INTERRUPTS();
      Row row;
      columns.fill(index, row);
      elements[index] = HeapTupleGetDatum(heap_form_tuple(description, row.values, row.nulls));
    }
    ReleaseTupleDesc(description);
    return PointerGetDatum(construct_array(elements.data(), static_cast<int>(elements.size()), itemset_type,
                                           -1, false, TYPALIGN_DOUBLE));
  });
}

}  // namespace itemsets::pg
