// The columns of a stream's views, in SQL's terms.
#pragma once

#include "core/stream/rows.hpp"
#include "core/stream/views.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/backend.hpp"

namespace itemsets::stream {

// Those that begin every view.
enum LeadingColumn {
  group_key_column,
  window_start_column,
  window_end_column,
  is_full_column,
  computed_at_column,
  leading_count
};

struct Leading {
  const char* name;
  const char* meaning;
};
inline constexpr std::array<Leading, leading_count> leading_columns = {{
    {"group_key", "The value of group_by; NULL if the stream has no groups"},
    {"window_start", "The window holds lines from this value of order_by; NULL is unbounded"},
    {"window_end", "The window holds lines before this value of order_by; NULL is unbounded"},
    {"is_full", "Whether the window has all its batches"},
    {"computed_at", "When this answer was computed"},
}};

// The types that the views take from the source.
struct ShownTypes {
  Oid group;
  Oid order;
  Oid item;

  std::array<Oid, leading_count> leading() const { return {group, order, order, BOOLOID, TIMESTAMPTZOID}; }
};

// As the anchor has it, where an item is text.
inline Oid type_of(const Column& column) {
  switch (column.type) {
    using enum Column::Type;
    case integer:
    case previous_rank:
      return INT4OID;
    case bigint:
      return INT8OID;
    case real:
      return FLOAT8OID;
    case numeric:
      return NUMERICOID;
    case boolean:
    case is_new:
      return BOOLOID;
    default:
      return TEXTOID;
  }
}

}  // namespace itemsets::stream
