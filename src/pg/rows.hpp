// Returning rows to SQL.
#pragma once

#include <array>
#include <functional>

#include "core/topk/itemset.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// The columns of one result row, added from left to right.
class Row {
 public:
  Row& add(Datum value, bool is_null = false) {
    values[size_] = value;
    nulls[size_++] = is_null;
    return *this;
  }

  static constexpr int max_columns = 16;
  Datum values[max_columns];
  bool nulls[max_columns];

 private:
  int size_ = 0;
};

// Makes a set-returning function return no rows yet. Call it first, outside guard().
void start_rows(FunctionCallInfo fcinfo);

// Appends `count` rows, inside guard(). fill(index, row) is backend code: it may allocate, and must not
// throw.
void add_rows(FunctionCallInfo fcinfo, size_t count, const std::function<void(size_t, Row&)>& fill);

// The result of a function that returns one composite value. Backend code.
Datum composite_datum(FunctionCallInfo fcinfo, Row& row);

// Items as text and text[], each converted only once. Made inside guard(); the rest is backend code.
class ItemTexts {
 public:
  explicit ItemTexts(const Names& names);

  Datum text(ItemId id) const { return PointerGetDatum(prepared(id).text); }
  Datum array(std::span<const ItemId> ids) const;

 private:
  struct Item {
    std::array<char, 16> head{};  // how it begins as an element of an array, padded with zeros
    const char* text = nullptr;
    size_t size = 0;  // with its padding
  };

  const Item& prepared(ItemId id) const {
    if (items_[id].text == nullptr) prepare(id);
    return items_[id];
  }
  void prepare(ItemId id) const;

  const Names& names_;
  MemoryContext context_;
  mutable Vector<Item> items_;
};

// Gives the columns of itemsets.itemset for an answer's itemsets. Made inside guard(); fill is backend code.
class ItemsetColumns {
 public:
  explicit ItemsetColumns(const Answer& answer);

  void fill(size_t index, Row& row) const;
  // For an itemset that is held elsewhere.
  void fill(size_t index, std::span<const ItemId> ids, Utility utility, Count support, Row& row) const;

 private:
  const Answer& answer_;
  ItemTexts texts_;
};

// Appends an answer's rows of itemsets.itemset, inside guard().
void add_itemset_rows(FunctionCallInfo fcinfo, const Answer& answer);

// The same as one array, for a function that returns itemsets.itemset[].
Datum itemset_array(const Answer& answer, Oid itemset_type);

}  // namespace itemsets::pg
