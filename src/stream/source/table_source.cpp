#include <format>

#include "core/stream/room.hpp"
#include "stream/source/table_source.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"

extern "C" {
#include <utils/guc.h>
#include <utils/typcache.h>
}

namespace itemsets::stream {
namespace {

using pg::call;

// With more, it is worth a few queries to leave the old ones unlocked.
constexpr int many_partitions = 32;
// Of a narrow sales table.
constexpr uint64_t lines_per_page = 150;

void append(std::string& list, std::string_view separator, std::string_view element) {
  list.append(list.empty() ? "" : separator).append(element);
}

}  // namespace

TableSource::TableSource(const Stream& stream, const SourceState& state, TimestampTz clock)
    : stream_(stream), state_(state), clock_(clock), inputs_{state.dependencies.on_function_bodies, nullptr} {
  call([&] {
    const Oid view = stream.lines_view();
    view_ = qualified_name(view);
    lines_ = lines_of(view);
    order_type_ = lines_.order_type();
    stream.definition.check_order_type(order_type_);
    if (is_time(order_type_)) calendar_.emplace(stream.definition, order_type_);
    if (state.dependencies.on_settings) use_locale(stream.definition, state.dependencies.on_locale);
    if (state.dependencies.on_user_functions) search_path_ = search_path_of(stream.definition, stream.schema);
  });
  const int part_count = list_length(lines_.basket);
  for (int part = 1; part <= part_count; ++part) append(parts_, ", ", std::format("basket_{}", part));
  key_ = part_count == 1 ? parts_ : std::format("ROW({})", parts_);
}

std::optional<Names> TableSource::find_changes() {
  const int settings_level = NewGUCNestLevel();
  if (search_path_ != nullptr) call([&] { use_setting("search_path", search_path_); });
  Changes changes = changes_of(stream_, state_, lines_);
  call([&] { AtEOXact_GUC(false, settings_level); });
  changed_ = std::move(changes.parts);
  return std::move(changes.keys);
}

Datum TableSource::value_of(const std::string& text) const {
  return call([&] { return from_exact_text(text, order_type_); });
}

std::string TableSource::text_of(Datum value) const {
  return std::string(call([&] { return exact_text(value, order_type_); }));
}

std::string TableSource::within(const Range& range, Statement& statement) const {
  std::string condition = "order_by IS NOT NULL";
  if (range.low) condition = "order_by >= " + statement.parameter(value_of(*range.low), order_type_);
  if (range.high) condition += " AND order_by < " + statement.parameter(value_of(*range.high), order_type_);
  return condition;
}

std::string TableSource::lines_within(const Range& range, Statement& statement) const {
  return std::format("{} WHERE kept AND {}", view_, within(range, statement));
}

// For a key of several parts this may take in further baskets. A constant list is hashed, and reaches through
// GROUP BY to the indexes.
std::string TableSource::among_changed(Statement& statement) const {
  std::string condition;
  for (const auto& [place, part] : std::views::enumerate(changed_)) {
    const auto [values, array_type, type] = call([&] {
      return std::tuple(makeArrayResult(part.values, CurrentMemoryContext), get_array_type(part.type),
                        type_name(part.type));
    });
    append(condition, " AND ",
           std::format("(basket_{0}::{1} = ANY ({2}) OR {3} AND num_nulls(basket_{0}) = 1)", place + 1, type,
                       statement.parameter(values, array_type), part.has_null && changed_.size() > 1));
  }
  return condition;
}

bool TableSource::precedes(const std::string& left, const std::string& right) const {
  return call([&] {
    FmgrInfo* compare = &lookup_type_cache(order_type_, TYPECACHE_CMP_PROC_FINFO)->cmp_proc_finfo;
    return DatumGetInt32(FunctionCall2Coll(compare, exprCollation(lines_.order_by),
                                           from_exact_text(left, order_type_),
                                           from_exact_text(right, order_type_))) < 0;
  });
}

std::vector<std::string> TableSource::values_from(const Statement& statement, const std::string& sql) const {
  std::vector<std::string> values;
  statement.run(sql, [&](TupleTableSlot* row) { values.push_back(text_of(row->tts_values[0])); });
  return values;
}

Bound TableSource::first_value(const Range& range) const {
  Statement statement = new_statement();
  const auto values = values_from(
      statement, std::format("SELECT order_by FROM {} ORDER BY 1 LIMIT 1", lines_within(range, statement)));
  return values.empty() ? Bound() : values[0];
}

std::vector<std::string> TableSource::query_last_values(const Range& range, size_t count) const {
  Statement statement = new_statement();
  const std::string lines = lines_within(range, statement);
  if (count == 1 || !state_.has_order_index)
    return values_from(statement, std::format("SELECT {} order_by FROM {} ORDER BY 1 DESC LIMIT {}",
                                              count == 1 ? "" : "DISTINCT", lines, count));
  // With an index it hops from value to value.
  return values_from(statement,
                     std::format("WITH RECURSIVE walk (value) AS ("
                                 "  SELECT (SELECT order_by FROM {0} ORDER BY 1 DESC LIMIT 1) UNION ALL"
                                 "  SELECT (SELECT order_by FROM {0} AND order_by < value ORDER BY 1 DESC "
                                 "LIMIT 1) FROM walk WHERE value IS NOT NULL) "
                                 "SELECT value FROM walk WHERE value IS NOT NULL LIMIT {1}",
                                 lines, count));
}

std::vector<std::string> TableSource::last_values(const Range& range, size_t count) const {
  constexpr int64_t growth = 4;
  constexpr int64_t most_days = 4096;
  std::vector<std::string> values;
  Range rest = range;
  const bool looks_near_first =
      calendar_ && !range.low && range.high && list_length(state_.tables) > many_partitions;
  const Instant end = looks_near_first ? instant_of(*range.high) : DT_NOEND;
  for (int64_t days = 1; !TIMESTAMP_NOT_FINITE(end) && days <= most_days && values.size() < count;
       days *= growth) {
    const std::string low = text_of(call([&] { return calendar_->value_at(end - days * USECS_PER_DAY); }));
    values.append_range(query_last_values({low, std::exchange(rest.high, low)}, count - values.size()));
  }
  if (values.size() < count) values.append_range(query_last_values(rest, count - values.size()));
  return values;
}

void TableSource::count_baskets(const Range& range,
                                const std::function<void(const std::string&, uint64_t)>& visit) const {
  Statement statement = new_statement();
  statement.run(
      std::format(
          "SELECT order_by, count(*) FROM (SELECT DISTINCT ON ({0}) order_by FROM {1} AND NOT {2} IS NULL"
          " ORDER BY {0}, order_by) basket GROUP BY 1 ORDER BY 1",
          parts_, lines_within(range, statement), key_),
      [&](TupleTableSlot* row) { visit(text_of(row->tts_values[0]), DatumGetInt64(row->tts_values[1])); });
}

TableSource::Selection TableSource::select(std::span<const Bound> bounds, std::span<const size_t> places,
                                           Statement& statement) const {
  std::string ranges;
  for (const auto run :
       places | std::views::chunk_by([](size_t one, size_t next) { return one + 1 == next; }))
    append(ranges, " OR ", within({bounds[run.front()], bounds[run.back() + 1]}, statement));
  Selection selection{std::format("{} WHERE kept AND ({})", view_, ranges), "0"};
  if (places.size() == 1) return selection;
  ArrayBuildState* starts = call([&] { return initArrayResult(order_type_, CurrentMemoryContext, false); });
  for (const Bound& start : bounds.subspan(places.front() + 1, places.back() - places.front())) {
    const Datum value = value_of(start.value_or(""));
    call([&] { accumArrayResult(starts, value, false, order_type_, nullptr); });
  }
  const auto [array, type] = call(
      [&] { return std::pair(makeArrayResult(starts, CurrentMemoryContext), get_array_type(order_type_)); });
  selection.place = std::format("width_bucket(order_by, {})", statement.parameter(array, type));
  return selection;
}

// False if it was not to run after all.
bool TableSource::collect(std::span<const Bound> bounds, std::span<const size_t> places, Load load,
                          const VisitBatch& visit) const {
  Statement statement = new_statement();
  auto [lines, place] = select(bounds, places, statement);
  // Grouping the lines takes longer than collecting them, so it is left out where it can be.
  std::string groups = has_groups() ? "2" : "";
  if (places.size() > 1) append(groups, ", ", "1");
  if (load == Load::changed_baskets) lines += " AND " + among_changed(statement);
  if (load == Load::in_pieces) {
    // In this order a piece is complete before the next begins, and has each of its baskets whole.
    lines = std::format(
        "(SELECT {0}, item, utility, group_key, rank() OVER (ORDER BY {0}) / {1} AS piece FROM {2}) line",
        parts_, Room::most_piece_lines(pg::max_memory_bytes()) * 7 / 8 + 1, lines);
    append(groups, ", ", "piece");
  }
  const Oid group_type = call([&] { return lines_.group_type(); });
  std::optional<uint64_t> most_pages;
  if (load == Load::if_tables_are_small)
    most_pages = Room::most_collected_lines(pg::max_memory_bytes()) / lines_per_page;
  return statement.run_if_within(
      most_pages,
      std::format("SELECT {}, {}, itemsets.collect({}, item, utility) FROM {} {} {}", place,
                  has_groups() ? "group_key" : "NULL", key_, lines, groups.empty() ? "" : "GROUP BY", groups),
      [&](TupleTableSlot* row) {
        if (row->tts_isnull[2]) return;
        GroupKey group;
        if (!row->tts_isnull[1]) group = call([&] { return exact_text(row->tts_values[1], group_type); });
        visit(places.front() + DatumGetInt32(row->tts_values[0]), std::move(group),
              call([&] { return pg::bytes_of(row->tts_values[2]); }));
      });
}

// Of large tables, each query takes only as many batches as can be collected together.
void TableSource::read(std::span<const Bound> bounds, std::span<const size_t> places, bool only_changed,
                       const VisitBatch& visit) const {
  if (only_changed) return static_cast<void>(collect(bounds, places, Load::changed_baskets, visit));
  if (!state_.packs_lines && collect(bounds, places, Load::if_tables_are_small, visit)) return;
  std::vector<uint64_t> counts(places.back() + 1, 0);
  Statement statement = new_statement();
  const auto [lines, place] = select(bounds, places, statement);
  statement.run(
      std::format("SELECT {}, count(*) FROM {} GROUP BY 1", place, lines), [&](TupleTableSlot* row) {
        counts.at(places.front() + DatumGetInt32(row->tts_values[0])) = DatumGetInt64(row->tts_values[1]);
      });
  const uint64_t most_lines = Room::most_collected_lines(pg::max_memory_bytes());
  for (size_t count = 1; !places.empty(); places = places.subspan(std::exchange(count, 1))) {
    uint64_t line_count = counts[places[0]];
    for (; count < places.size() && line_count + counts[places[count]] <= most_lines; ++count)
      line_count += counts[places[count]];
    if (line_count > 0)
      collect(bounds, places.first(count), line_count > most_lines ? Load::in_pieces : Load::whole, visit);
  }
}

int64_t TableSource::count(const Statement& statement, const std::string& from) const {
  int64_t lines = 0;
  statement.run("SELECT count(*) FROM " + from,
                [&](TupleTableSlot* row) { lines = DatumGetInt64(row->tts_values[0]); });
  return lines;
}

int64_t TableSource::count_skipped(const std::optional<Range>& window) const {
  Statement statement = new_statement();
  const int64_t undated = count(statement, std::format("{} WHERE kept AND order_by IS NULL", view_));
  if (!window) return undated;
  return undated + count(statement, std::format("{} AND num_nulls({}, item, utility) > 0",
                                                lines_within(*window, statement), key_));
}

int64_t TableSource::count_from(const std::string& low) const {
  Statement statement = new_statement();
  return count(statement, lines_within({low, {}}, statement));
}

Bound TableSource::not_yet() const {
  if (!calendar_) return std::nullopt;
  return text_of(call([&] { return calendar_->successor(calendar_->value_at(clock_)); }));
}

Instant TableSource::instant_of(const std::string& value) const {
  return call([&] { return calendar_->instant_of(from_exact_text(value, order_type_)); });
}

int64_t TableSource::batch_of(const std::string& value) const {
  return call([&] { return calendar_->batch_of(from_exact_text(value, order_type_)); });
}

int64_t TableSource::batch_of_clock() const {
  return call([&] { return calendar_->batch_of(calendar_->value_at(clock_)); });
}

std::string TableSource::start_of(int64_t batch) const {
  return text_of(call([&] { return calendar_->start_of(batch); }));
}

}  // namespace itemsets::stream
