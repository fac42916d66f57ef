#include "pg/rows.hpp"

#include <cmath>

#include "pg/datums.hpp"
#include "pg/state_memory.hpp"

extern "C" {
#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/array.h>
#include <utils/memutils.h>
#include <utils/tuplestore.h>
#include <utils/typcache.h>
}

namespace itemsets::pg {

void start_rows(FunctionCallInfo fcinfo) {
  reuse_freed_memory();
  InitMaterializedSRF(fcinfo, 0);
}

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
      // So many usual rows fit the block that a reset keeps.
      constexpr size_t rows_per_reset = 16;
      if ((index + 1) % rows_per_reset == 0) MemoryContextReset(scratch);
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

ItemTexts::ItemTexts(const Names& names)
    : names_(names), context_(CurrentMemoryContext), items_(names.size()) {}

void ItemTexts::prepare(ItemId id) const {
  Item& item = items_[id];
  MemoryContext outer = MemoryContextSwitchTo(context_);
  item.text = DatumGetPointer(name_datum(names_, id));
  MemoryContextSwitchTo(outer);
  std::memcpy(item.head.data(), item.text, std::min<size_t>(VARSIZE(item.text), item.head.size()));
  item.size = INTALIGN(VARSIZE(item.text));
}

// The array that construct_array() makes. That tests and measures each element anew, which adds about a tenth
// to a call that lists many itemsets.
Datum ItemTexts::array(std::span<const ItemId> ids) const {
  size_t size = ARR_OVERHEAD_NONULLS(1);
  for (const ItemId id : ids) size += prepared(id).size;
  auto* array = static_cast<ArrayType*>(palloc(size + sizeof(Item::head)));
  *array = {.vl_len_ = 0, .ndim = 1, .dataoffset = 0, .elemtype = TEXTOID};
  SET_VARSIZE(array, size);
  ARR_DIMS(array)[0] = static_cast<int>(ids.size());
  ARR_LBOUND(array)[0] = 1;
  char* out = ARR_DATA_PTR(array);
  for (const ItemId id : ids) {
    const Item& item = items_[id];
    std::memcpy(out, item.head.data(), item.head.size());
    if (item.size > item.head.size()) {
      std::memset(out + item.size - ALIGNOF_INT, 0, ALIGNOF_INT);
      std::memcpy(out, item.text, VARSIZE(item.text));
    }
    out += item.size;
  }
  return PointerGetDatum(array);
}

ItemsetColumns::ItemsetColumns(const Answer& answer) : answer_(answer), texts_(answer.item_names) {}

void ItemsetColumns::fill(size_t index, Row& row) const {
  const Itemset& itemset = answer_.itemsets[index];
  fill(index, itemset.items, itemset.utility, itemset.support, row);
}

void ItemsetColumns::fill(size_t index, std::span<const ItemId> ids, Utility utility, Count support,
                          Row& row) const {
  const Datum items = texts_.array(ids);
  const double lift = lift_of(ids, support, answer_);
  const auto total = static_cast<double>(answer_.total_utility);
  row.add(Int32GetDatum(static_cast<int32>(index + 1)))
      .add(items)
      .add(numeric_datum(utility, answer_.decimals))
      .add(Int64GetDatum(support))
      .add(Float8GetDatum(total > 0 ? static_cast<double>(utility) / total : 0), total <= 0)
      .add(Float8GetDatum(static_cast<double>(support) / answer_.basket_count))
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
