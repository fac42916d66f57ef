// What the rules of history allow each past window to show.
#pragma once

#include "core/stream_reference.hpp"

namespace itemsets::testing {

// It is told of every change to the sales, and of every refresh.
class HistoryModel {
 public:
  enum class Act : uint8_t { inserted, corrected, deleted, purged };

  // How often each rule had something to say.
  struct Counts {
    int followed = 0;  // a past window had to change
    int stayed = 0;    // a purged window had to stay
  };

  HistoryModel(MemoryStream& stream, Counts& counts) : stream_(stream), counts_(counts) {}

  void note(Act act, const Sale& sale) { deeds_.push_back({act, sale}); }

  // Reads the history views.
  void check() {
    const Windows windows = excused();
    for (const char* ending : history_views) check(windows, ending, stream_.read(ending), false);
  }

  void refreshed() {
    const Windows windows = excused();
    Windows kept;
    for (const char* ending : history_views) {
      const Shown shown = shown_in(stream_.store, view_named(ending));
      check(windows, ending, shown, stream_.has_backlog());
      for (const ShownWindow& window : shown) {
        if (const auto found = windows.find(window.last_batch); found != windows.end()) kept.insert(*found);
        Window& known = kept[window.last_batch];
        if (window.is_current || known.rows.empty()) begin(known, window);
        known.range = window.range;
        known.is_full = window.is_full;
        known.rows[ending] = window.rows;
      }
    }
    windows_ = std::move(kept);
    scars_ = scars();
    // A window that keeps everything has all its batches in sight, so no loss is found later.
    if (!stream_.batching.window_size) scars_.clear();
    const stream::History history = stream::History::in(stream_.store);
    stored_low_ = history.current() != nullptr ? period_of(history.current()->range).low : INT64_MAX;
    first_pending_ = deeds_.size();
    stored_sales_ = stream_.source.sales;
    stored_bounds_.clear();
    for (const stream::Tally& tally :
         stream_.store.find<stream::Tallies>({stream::Shelf::tallies}).value_or({}))
      stored_bounds_.push_back(tally.range.low);
  }

  // Whether the past window with that range has to equal its sales.
  bool must_follow(const ShownWindow& window) const { return must_follow(excused(), window); }

 private:
  static constexpr std::array history_views = {"top_k_history", "stats_history"};

  struct Deed {
    Act act;
    Sale sale;
  };

  struct Window {
    Range range;
    bool is_full = false;
    std::map<std::string, Table> rows;
    bool is_excused = false;  // it may be sealed, or have missed a change that came too late
    // As of when it was last current, or first stored.
    size_t first_deed = 0;
    Sales sales;
    Period period;
    std::vector<Bound> cuts;
  };
  using Windows = std::map<Bound, Window>;

  void begin(Window& known, const ShownWindow& window) const {
    known.first_deed = deeds_.size();
    known.sales = stream_.source.sales;
    known.period = period_of(window.range);
    known.cuts = stream::History::in(stream_.store).cuts;
    known.is_excused = !window.is_current && holds_any(window.range, scars());
  }

  static bool holds_any(const Range& range, const std::vector<int64_t>& times) {
    const Period period = period_of(range);
    return std::ranges::any_of(times, [&](int64_t at) { return period.holds(at); });
  }

  static bool is_same_line(const Sale& one, const Sale& other) {
    return one.basket == other.basket && one.item == other.item && one.group == other.group;
  }

  static Period batch_among(const std::vector<Bound>& bounds, int64_t at) {
    Period batch;
    for (const Bound& bound : bounds) {
      if (bound && number_in(*bound) <= at) batch.low = number_in(*bound);
      if (bound && number_in(*bound) > at) batch.high = std::min(batch.high, number_in(*bound));
    }
    return batch;
  }

  // Whether a line that the last refresh saw in that period is still there.
  bool has_survivor(Period period) const {
    return std::ranges::any_of(stored_sales_, [&](const Sale& old) {
      return period.holds(old.at) && std::ranges::any_of(stream_.source.sales, [&](const Sale& sale) {
               return sale.at == old.at && is_same_line(sale, old);
             });
    });
  }

  // The times of the changes that history need not follow: those before the window, and the deletions that
  // could be taken for a purge.
  std::vector<int64_t> scars() const {
    std::vector<int64_t> found = scars_;
    const std::vector<Bound> bounds = bounds_of(stream_);
    const int64_t low = period_of(current_window(stream_).value_or(ShownWindow()).range).low;
    std::vector<int64_t> losses;
    bool are_corrections = true;
    for (const auto& [act, sale] : deeds_ | std::views::drop(first_pending_)) {
      if (sale.at < std::min(low, stored_low_)) found.push_back(sale.at);
      if (act < Act::deleted) continue;
      const Period batch = batch_among(bounds, sale.at);
      const Period stored = batch_among(stored_bounds_, sale.at);
      losses.push_back(sale.at);
      are_corrections &= act == Act::deleted && bounds.size() > 1 &&
                         has_survivor({std::max(batch.low, stored.low), std::min(batch.high, stored.high)}) &&
                         has_survivor({std::max(low, stored_low_), std::min(batch.low, stored.low)});
    }
    if (!are_corrections) found.append_range(losses);
    return found;
  }

  Windows excused() const {
    const std::vector<int64_t> times = scars();
    Windows windows = windows_;
    // An empty window before the first sale cannot be told from one that was purged.
    for (auto& [last_batch, window] : windows)
      window.is_excused |=
          holds_any(window.range, times) || !stream_.source.first_value({{}, window.range.high});
    return windows;
  }

  bool must_follow(const Windows& windows, const ShownWindow& window) const {
    const auto known = windows.find(window.last_batch);
    return known == windows.end() ? !holds_any(window.range, scars()) : !known->second.is_excused;
  }

  Period batch_in(const Window& window, int64_t at) const {
    using enum stream::Batching::Kind;
    if (!stream_.batching.window_size) return {};
    if (stream_.batching.kind == by_count) return batch_among(window.cuts, at);
    const int64_t length = stream_.batching.kind == by_time ? batch_length : 1;
    return {at / length * length, at / length * length + length};
  }

  // A purge is known by a batch's count of lines, so new lines in the same batch can hide it.
  bool was_purged(const Window& window) const {
    const auto since = deeds_ | std::views::drop(window.first_deed);
    return std::ranges::any_of(since, [&](const Deed& purge) {
      if (purge.act != Act::purged || !window.period.holds(purge.sale.at)) return false;
      Period batch = batch_in(window, purge.sale.at);
      if (!stream_.batching.window_size) batch.high = window.period.high;
      const auto is_twin = [&](const Sale& sale) { return is_same_line(sale, purge.sale); };
      return std::ranges::count_if(window.sales, is_twin) == 1 &&
             std::ranges::none_of(since, [&](const Deed& deed) {
               return deed.act == Act::inserted && batch.holds(deed.sale.at);
             });
    });
  }

  // A new batch amid the window's pushes its first out, so that it may be whole again.
  bool has_late_value(const Window& window, const Bound& last_batch) const {
    const Period amid{window.period.low, period_of({{}, last_batch}).high};
    return stream_.batching.kind == stream::Batching::Kind::by_value &&
           std::ranges::any_of(deeds_ | std::views::drop(window.first_deed), [&](const Deed& deed) {
             return amid.holds(deed.sale.at) && !std::ranges::contains(window.sales, deed.sale.at, &Sale::at);
           });
  }

  void check_past(const Windows& windows, const char* ending, const ShownWindow& window, bool has_backlog) {
    SCOPED_TRACE(std::format("{} until {}", ending, window.range.high.value_or("now")));
    const Table fresh = fresh_table(stream_, ending, window.range);
    const auto found = windows.find(window.last_batch);
    if (found == windows.end()) {
      EXPECT_EQ(window.rows, fresh);
      return;
    }
    const Window& known = found->second;
    const Table& stored = known.rows.at(ending);
    EXPECT_TRUE(window.is_full || !known.is_full || window.range != known.range);
    if (was_purged(known) && !has_late_value(known, window.last_batch)) {
      EXPECT_EQ(window.rows, stored);
      EXPECT_EQ(window.range.low, known.range.low);
      counts_.stayed += stored != fresh ? 1 : 0;
    } else if (!known.is_excused && !has_backlog) {
      EXPECT_EQ(window.rows, fresh);
      counts_.followed += stored != fresh ? 1 : 0;
    } else if (window.rows != stored) {
      EXPECT_EQ(window.rows, fresh);
    }
  }

  void check(const Windows& windows, const char* ending, const Shown& shown, bool has_backlog) {
    EXPECT_LE(shown.size(), stream_.batching.keep_history);
    for (const ShownWindow& window : shown)
      if (!window.is_current) check_past(windows, ending, window, has_backlog);
    if (shown.empty() || !shown.back().is_current) return;

    // No window goes, but from either end.
    const auto start = [](const Bound& last_batch) { return period_of({last_batch, {}}).low; };
    const Period kept{start(shown.front().last_batch), start(shown.back().last_batch)};
    for (const auto& [last_batch, window] : windows)
      EXPECT_TRUE(!kept.holds(start(last_batch)) ||
                  std::ranges::contains(shown, last_batch, &ShownWindow::last_batch));
  }

  MemoryStream& stream_;
  Counts& counts_;
  std::vector<Deed> deeds_;
  size_t first_pending_ = 0;
  // As of the last refresh.
  Windows windows_;
  std::vector<int64_t> scars_;
  int64_t stored_low_ = INT64_MAX;
  Sales stored_sales_;
  std::vector<Bound> stored_bounds_;
};

}  // namespace itemsets::testing
