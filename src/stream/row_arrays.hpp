// Arrays of rows, in which the SQL side of streams hands over batches and answers. Backend code.
#pragma once

#include "stream/backend.hpp"

extern "C" {
#include <executor/spi.h>
#include <utils/typcache.h>
}

namespace itemsets::stream {

struct Row {
  HeapTuple tuple;
  TupleDesc type;

  NullableDatum field(const char* name) const {
    NullableDatum result = {};
    result.value = SPI_getbinval(tuple, type, SPI_fnumber(type, name), &result.isnull);
    return result;
  }
  Datum operator[](const char* name) const { return field(name).value; }
};

inline int element_count(const ArrayType* array) { return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)); }

// Calls visit(row) for each element. What a row's fields point to lasts as long as the array.
template <class Visit>
void for_each_element(ArrayType* array, const Visit& visit) {
  TupleDesc type = lookup_rowtype_tupdesc(ARR_ELEMTYPE(array), -1);
  ArrayIterator elements = array_create_iterator(array, 0, nullptr);
  Datum element = 0;
  bool is_null = false;
  while (array_iterate(elements, &element, &is_null)) {
    CHECK_FOR_INTERRUPTS();
    if (is_null) continue;
    HeapTupleData tuple = {};
    tuple.t_data = DatumGetHeapTupleHeader(element);
    tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
    visit(Row{&tuple, type});
  }
  array_free_iterator(elements);
  ReleaseTupleDesc(type);
}

// Builds an array of one of the extension's row types.
class RowArray {
 public:
  RowArray(const char* type_name, size_t capacity)
      : type_(lookup_rowtype_tupdesc_copy(get_rel_type_id(own_relation(type_name)), -1)),
        elements_(static_cast<Datum*>(palloc(capacity * sizeof(Datum)))) {}

  void add(Datum* values, bool* nulls) {
    CHECK_FOR_INTERRUPTS();
    elements_[count_++] = PointerGetDatum(heap_form_tuple(type_, values, nulls)->t_data);
  }

  Datum datum() const {
    return PointerGetDatum(construct_array(elements_, count_, type_->tdtypeid, -1, false, TYPALIGN_DOUBLE));
  }

 private:
  TupleDesc type_;
  Datum* elements_;
  int count_ = 0;
};

}  // namespace itemsets::stream
