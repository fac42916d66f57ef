// The table of a stream's views: their names, their columns, and how their rows are computed.
#pragma once

#include <bitset>

#include "core/stream/answers.hpp"

namespace itemsets::stream {

struct Column {
  enum class Type : uint8_t {
    integer,
    bigint,
    real,
    numeric,
    boolean,
    text,
    itemset,
    item,  // shown in the source's own type
    // The rest are not stored.
    label,  // of the itemset or the item before it
    previous_rank,
    is_new,
  };

  const char* name;
  Type type;
  const char* meaning;

  bool is_stored() const { return type < Type::label; }
};

// One kind of answer. It has a view, and perhaps a second one for its history.
struct Part {
  enum class HistoryView : uint8_t { none, on_request, by_default };

  uint8_t number;  // its place in the table, which is stored
  const char* ending;
  const char* meaning;
  bool is_default;
  HistoryView history;
  bool compares;  // it is shown with the current window, but is about the last two that are over
  Rows (Answers::*rows)();
  std::vector<Column> columns;  // the first two are rank and itemset where there is a previous_rank

  uint32_t bit() const { return uint32_t{1} << number; }
  Shelf shelf() const { return static_cast<Shelf>(std::to_underlying(Shelf::first_answers) + number); }
  bool has_previous_rank() const {
    return std::ranges::contains(columns, Column::Type::previous_rank, &Column::type);
  }
};

std::span<const Part> parts();

struct View {
  const Part* part;
  bool is_history;
  bool is_default;
  std::string ending;
  size_t place;  // in views()
};

inline constexpr size_t most_views = 32;
using ViewSet = std::bitset<most_views>;

std::span<const View> views();
// Null if there is none.
const View* view_ending(std::string_view ending);

}  // namespace itemsets::stream
