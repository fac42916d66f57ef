// The arguments of create_stream, and the settings that a stream remembers with them.
#pragma once

#include "core/stream/views.hpp"
// The core's headers come before PostgreSQL's.
#include "stream/backend.hpp"

namespace itemsets::stream {

namespace arg {
// In the order of create_stream's own, as far as `views`.
enum Argument : uint8 {
  name,
  source,
  basket,
  item,
  utility,
  order_by,
  batch_interval,
  batch_baskets,
  window_size,
  anchor,
  complete_batches,
  time_zone,
  batch_offset,
  filter,
  group_by,
  item_labels,
  basket_columns,
  k,
  min_size,
  max_size,
  min_support,
  min_support_share,
  min_utility,
  containing,
  excluding,
  closed,
  with_ties,
  max_basket_size,
  events_k,
  events_threshold,
  stats_min_support,
  refresh,
  max_staleness,
  keep_history,
  views,
  suspended,
  search_path,
  date_order,
  // These are settings of the same name.
  default_text_search_config,
  lc_monetary,
  lc_numeric,
  lc_time,
  timezone_abbreviations,
  count
};
}  // namespace arg
using Argument = arg::Argument;

inline auto arguments(Argument first = arg::source, Argument last = arg::timezone_abbreviations) {
  return std::views::iota(int{first}, last + 1) |
         std::views::transform([](int number) { return static_cast<Argument>(number); });
}

// What a change to an argument means for the stream.
enum class Effect : uint8 {
  none,
  question,  // the same lines have other answers
  lines,     // other lines
  batches,   // the windows lie elsewhere, or have other groups
};

struct ArgumentInfo {
  const char* name;
  Oid type;  // a relation is held by name
  Effect effect;
  bool is_required = false;
  // While the stream is attached, its objects hold this, so that it follows renames.
  bool is_in_objects = false;
};

const ArgumentInfo& info_of(Argument argument);
std::optional<Argument> argument_named(std::string_view name);

class Definition {
 public:
  // From the options of a foreign table.
  static Definition of(const List* options);

  const char* text(Argument argument) const { return texts_[argument]; }
  bool has(Argument argument) const { return texts_[argument] != nullptr; }
  bool is(Argument argument, std::string_view word) const { return has(argument) && text(argument) == word; }
  // nullptr is NULL.
  void set(Argument argument, const char* text) { texts_[argument] = text; }

  NullableDatum value(Argument argument) const;
  bool flag(Argument argument) const { return has(argument) && DatumGetBool(value(argument).value); }
  int32 integer(Argument argument) const { return DatumGetInt32(value(argument).value); }
  const Interval& interval(Argument argument) const { return *DatumGetIntervalP(value(argument).value); }
  // As the arguments of a call, each at its own number, for the code that reads those of top_k.
  FunctionCallInfo as_call() const;

  bool differs(const Definition& other, Argument argument) const {
    return has(argument) ? !other.is(argument, text(argument)) : other.has(argument);
  }
  // Of the arguments whose effect is at least that.
  uint64 hash(Effect least) const;

  // Those that `views` asks for.
  ViewSet wanted_views() const;
  // Refuses what is wrong whatever the source, and names the argument.
  void check() const;
  // The same, for one that should also have what the objects hold.
  void check_whole() const;
  // Refuses what does not go with that type of order_by.
  void check_order_type(Oid type) const;

 private:
  std::array<const char*, arg::count> texts_ = {};
};

inline bool is_time(Oid type) { return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID; }

// Without its months.
inline int64 microseconds_in(const Interval& interval) {
  return interval.time + interval.day * USECS_PER_DAY;
}

// Raises invalid_parameter_value unless it holds.
void require(bool holds, const char* message, const char* hint = nullptr);

}  // namespace itemsets::stream
