// A stream whose source and store are in memory, driven as the server drives one.
#pragma once

#include <charconv>
#include <format>

#include "core/stream/show.hpp"
#include "core/stream/slide.hpp"
#include "core/support.hpp"

namespace itemsets::testing {

using stream::Bound;
using stream::GroupKey;
using stream::Range;

inline constexpr int64_t batch_length = 10;

struct Sale {
  int64_t basket;
  int64_t item;
  Decimal utility;
  int64_t at;  // order_by
  GroupKey group{};
};
using Sales = std::vector<Sale>;

inline int64_t number_in(const std::string& text) {
  int32_t number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number) != std::from_chars_result{end, {}})
    throw Error(ErrorKind::invalid_argument, "not a value of order_by");
  return number;
}

inline Bound bound_at(int64_t at) { return std::to_string(at); }

// A Range, quicker to ask.
struct Period {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  bool holds(int64_t at) const { return low <= at && at < high; }
  bool operator==(const Period&) const = default;
};

inline Period period_of(const Range& range) {
  return {range.low.transform(number_in).value_or(INT64_MIN),
          range.high.transform(number_in).value_or(INT64_MAX)};
}

class MemorySource final : public stream::Source {
 public:
  Sales sales;
  std::set<int64_t> changed;  // the log
  int64_t clock = 1000;
  bool is_time = true;
  bool has_text_items = false;

  Batch batch_of_sales(const Sales& some) const {
    std::pmr::monotonic_buffer_resource memory;
    Collector collector(&memory);
    for (const Sale& sale : some) {
      const std::string text = std::to_string(sale.item);
      collector.add(Collector::Field(sale.basket),
                    has_text_items ? Collector::Field(text) : Collector::Field(sale.item), sale.utility);
    }
    return canonical(collector.draft(NameKind::integer, has_text_items ? NameKind::text : NameKind::integer));
  }

  std::set<int64_t> values_in(Period period) const {
    std::set<int64_t> values;
    for (const Sale& sale : sales)
      if (period.holds(sale.at)) values.insert(sale.at);
    return values;
  }

  bool precedes(const std::string& left, const std::string& right) const override {
    return number_in(left) < number_in(right);
  }
  Bound first_value(const Range& range) const override {
    const std::set<int64_t> values = values_in(period_of(range));
    return values.empty() ? Bound() : bound_at(*values.begin());
  }
  std::vector<std::string> last_values(const Range& range, size_t count) const override {
    std::vector<std::string> last;
    for (const int64_t value : values_in(period_of(range)) | std::views::reverse)
      if (last.size() < count) last.push_back(std::to_string(value));
    return last;
  }
  void count_baskets(const Range& range,
                     const std::function<void(const std::string&, uint64_t)>& visit) const override {
    const Period period = period_of(range);
    std::map<int64_t, int64_t> starts;
    for (const Sale& sale : sales) {
      if (!period.holds(sale.at)) continue;
      int64_t& start = starts.try_emplace(sale.basket, sale.at).first->second;
      start = std::min(start, sale.at);
    }
    std::map<int64_t, uint64_t> counts;
    for (const auto& [basket, start] : starts) ++counts[start];
    for (const auto& [start, count] : counts) visit(std::to_string(start), count);
  }
  void read(std::span<const Bound> bounds, std::span<const size_t> places, bool only_changed,
            const VisitBatch& visit) const override {
    // The server's source indexes by these.
    if (std::ranges::adjacent_find(places, std::greater_equal()) != places.end() ||
        places.back() + 1 >= bounds.size())
      throw std::logic_error("the places do not ascend within the bounds");
    for (const size_t place : places) {
      const Period period = period_of({bounds[place], bounds[place + 1]});
      std::map<GroupKey, Sales> groups;
      // It is free to give other baskets too.
      for (const Sale& sale : sales)
        if (period.holds(sale.at) && (!only_changed || changed.contains(sale.basket) || sale.basket % 7 == 0))
          groups[sale.group].push_back(sale);
      for (const auto& [group, some] : groups) visit(place, group, encode(batch_of_sales(some)));
    }
  }
  Bound not_yet() const override { return is_time ? bound_at(clock + 1) : Bound(); }
  stream::Instant instant_of(const std::string& value) const override { return number_in(value); }
  int64_t batch_of(const std::string& value) const override { return number_in(value) / batch_length; }
  int64_t batch_of_clock() const override { return clock / batch_length; }
  std::string start_of(int64_t batch) const override { return std::to_string(batch * batch_length); }
};

class MemoryStore final : public stream::Store {
 public:
  std::map<stream::Address, Bytes> records;
  mutable size_t pieces_fetched = 0;

  void scan(stream::Shelf shelf, uint64_t slot, std::optional<uint64_t> group,
            const Visit& visit) const override {
    pieces_fetched += shelf == stream::Shelf::pieces ? 1 : 0;
    for (const auto& [address, bytes] :
         std::ranges::subrange(records.lower_bound({shelf, slot, group.value_or(0)}),
                               records.upper_bound({shelf, slot, group.value_or(UINT64_MAX)})))
      visit(address.group, bytes);
  }

  void save(const stream::Draft& draft) {
    for (const auto& [shelf, slot] : draft.cleared())
      records.erase(records.lower_bound({shelf, slot, 0}), records.upper_bound({shelf, slot, UINT64_MAX}));
    for (const auto& [address, bytes] : draft.changes()) {
      records.erase(address);
      if (bytes) records.emplace(address, *bytes);
    }
  }

  size_t count_on(stream::Shelf shelf) const {
    return std::ranges::count(records | std::views::keys, shelf, &stream::Address::shelf);
  }
};

// Equal numbers give equal text, whatever their decimals.
inline std::string cell_text(const stream::Cell& cell) {
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<int64_t>(&cell)) return std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&cell)) return std::format("{:.9g}", *real);
  if (const auto* amount = std::get_if<Decimal>(&cell))
    return cell_text(static_cast<double>(amount->digits) /
                     static_cast<double>(powers_of_ten[amount->decimals]));
  const auto* items = std::get_if<std::string_view>(&cell);
  std::string text(items != nullptr ? *items : "null");
  std::ranges::replace(text, stream::item_separator, '+');
  return text;
}

using Row = std::vector<std::string>;
using Table = std::map<GroupKey, std::vector<Row>>;  // no group is without rows

struct ShownWindow {
  Bound last_batch;
  Range range;
  bool is_full = false;
  bool is_current = false;
  Table rows{};      // the stored columns
  Table previous{};  // previous_rank, and is_new
};
using Shown = std::vector<ShownWindow>;

inline const stream::View& view_named(std::string_view ending) { return *stream::view_ending(ending); }

inline Shown shown_in(const stream::Store& store, const stream::View& view,
                      const std::optional<GroupKey>& only_group = {}) {
  Shown shown;
  for (const stream::KeptWindow& window : stream::History::in(store).windows)
    if ((view.is_history || window.is_current) && (window.parts & view.part->bit()) != 0)
      shown.push_back({window.last_batch, view.part->compares ? window.compared : window.range,
                       window.is_full, window.is_current});
  ShownWindow* window = nullptr;
  GroupKey group;
  const auto begin = [&](const stream::Heading& heading) {
    window = &*std::ranges::find(shown, heading.range, &ShownWindow::range);
    group = heading.group;
  };
  const auto add = [&](std::span<const stream::Cell> cells) {
    Row& stored = window->rows[group].emplace_back();
    Row& previous = window->previous[group].emplace_back();
    for (const auto& [column, cell] : std::views::zip(view.part->columns, cells))
      if (column.type != stream::Column::Type::label)
        (column.is_stored() ? stored : previous).push_back(cell_text(cell));
  };
  stream::show(store, view, only_group, {begin, add});
  return shown;
}

class MemorySpill final : public stream::Spill {
 public:
  std::vector<Bytes> written;

  uint64_t write(ByteSpan bytes) override {
    written.emplace_back(bytes.begin(), bytes.end());
    return written.size() - 1;
  }
  Bytes read(uint64_t place, size_t /*size*/) override { return written.at(place); }
};

class MemoryStream {
 public:
  MemoryStream() {
    question.least_lines_for_reserves = 0;
    question.stats_min_support = 1;
    question.exact_closed_limit = 1'000'000;
    question.events_k = 5;
    for (const stream::View& view : stream::views()) views[view.place] = view.is_default;
  }

  stream::Batching batching;
  stream::Question question;
  stream::ViewSet views;
  bool has_groups = false;
  MemorySource source;
  MemoryStore store;
  stream::KeptGroups kept;
  size_t memory = size_t{1} << 30;
  MemorySpill spill;

  void insert(const Sale& sale) {
    source.sales.push_back(sale);
    source.changed.insert(sale.basket);
  }

  void erase_if(const std::function<bool(const Sale&)>& goes) {
    std::erase_if(source.sales, [&](const Sale& sale) {
      if (goes(sale)) source.changed.insert(sale.basket);
      return goes(sale);
    });
  }

  // As after a TRUNCATE or alter_stream.
  void distrust() { is_trusted_ = false; }

  void restore_from_dump() {
    std::erase_if(store.records,
                  [](const auto& record) { return record.first.shelf >= stream::Shelf::state; });
  }

  bool has_backlog() const { return state() && state()->has_backlog; }

  void refresh(size_t most_windows = SIZE_MAX, const std::function<bool()>& has_time = nullptr) {
    stream::Request request = stream::Request::for_views(views, batching);
    request.purpose = stream::Answers::Purpose::to_store;
    request.most_windows = most_windows;
    stream::Draft draft(store);
    stream::Slide slide = slide_on(draft, request);
    slide.answer(source.clock, has_time);
    draft.put({stream::Shelf::state}, slide.finish([&](const stream::Draft& piece) { store.save(piece); }));
    store.save(draft);
    source.changed.clear();
    is_trusted_ = true;
  }

  Shown read(std::string_view ending, const std::optional<GroupKey>& only_group = {}) {
    const stream::View& view = view_named(ending);
    stream::Request request = stream::Request::for_views(stream::ViewSet().set(view.place), batching);
    request.only_group = only_group;
    if (is_up_to_date(request)) return shown_in(store, view, only_group);
    stream::Draft draft(store);
    slide_on(draft, request).answer(source.clock);
    return shown_in(draft, view, only_group);
  }

 private:
  std::optional<stream::State> state() const { return store.find<stream::State>({stream::Shelf::state}); }

  bool is_up_to_date(const stream::Request& request) const {
    const std::optional<stream::State> stored = state();
    return stored && is_trusted_ && source.changed.empty() && stored->has_answers_to(request) &&
           stored->meaning == question.meaning && stored->valid_from <= source.clock &&
           source.clock < stored->valid_until;
  }

  stream::Slide slide_on(stream::Draft& draft, const stream::Request& request) {
    std::optional<Names> changed;
    if (is_trusted_ && state())
      changed.emplace(Vector<int64_t>(source.changed.begin(), source.changed.end()));
    return {{1, batching, question, has_groups, kept, room_.emplace(memory, spill)},
            request,
            source,
            state(),
            std::move(changed),
            draft};
  }

  bool is_trusted_ = false;
  std::optional<stream::Room> room_;
};

}  // namespace itemsets::testing
