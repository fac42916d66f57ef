// What a stream should show, from the sales alone.
#pragma once

#include <gtest/gtest.h>

#include "core/baskets/edit.hpp"
#include "core/stream_support.hpp"

namespace itemsets::testing {

inline std::vector<Row> texts_in(const stream::Rows& rows, size_t width) {
  std::vector<Row> texts;
  rows.for_each(width, [&](std::span<const stream::Cell> cells) {
    texts.push_back(cells | std::views::transform(cell_text) | std::ranges::to<Row>());
  });
  return texts;
}

// One group's answers, by a miner and a tracker that have seen nothing else.
class FreshAnswers {
 public:
  FreshAnswers(Batch batch, const stream::Question& question)
      : question_(question),
        batch_(with_baskets_up_to(std::move(batch), question.max_basket_size.value_or(SIZE_MAX))),
        bytes_(encode(batch_)) {}

  std::vector<Row> rows(const stream::Part& part) const {
    const std::string_view ending = part.ending;
    if (ending == "top_k") return texts_in(stream::ranked_rows(top_k()), ranked_width);
    if (ending == "top_k_items") return item_rows();
    if (!question_.stats_min_support) return {};
    const closed::Statistics found = closed::SupportTracker().statistics(
        bytes_, {*question_.stats_min_support, question_.exact_closed_limit});
    return ending == "stats" ? std::vector<Row>(1, statistics_row(found))
                             : event_rows((found.*question_.events_threshold).support, found.exact);
  }

  std::vector<Row> event_rows(double threshold, bool exact) const {
    const uint64_t least =
        std::max(question_.stats_min_support.value_or(1), closed::least_support_at(threshold));
    return texts_in(
        stream::ranked_rows(closed::closed_answer(batch_, {question_.events_k, least}), {threshold, exact}),
        ranked_width + 2);
  }

 private:
  static constexpr size_t ranked_width = 8;

  Answer top_k() const {
    if (batch_.basket_count() == 0) return {};
    Miner miner;
    miner.load(Value(bytes_), question_.scope);
    return miner.search(question_.goal_for(batch_.decimals, miner.basket_count()));
  }

  std::vector<Row> item_rows() const {
    const Answer answer = top_k();
    Inspector inspector(batch_);
    std::vector<Row> rows;
    for (const auto& [place, itemset] : std::views::enumerate(answer.itemsets)) {
      const Inspection inspection = inspector.inspect(stream::texts_of(answer.item_names, itemset.items));
      for (const auto& [at, share] : std::views::enumerate(inspection.items))
        rows.push_back({std::to_string(place + 1),
                        cell_text(stream::itemset_text(answer.item_names, itemset.items)), share.item,
                        cell_text(Decimal{share.utility, batch_.decimals}),
                        cell_text(inspection.confidence(at))});
    }
    return rows;
  }

  Row statistics_row(const closed::Statistics& found) const {
    const auto known = [&](double figure) { return found.closed_itemsets > 0 ? cell_text(figure) : "null"; };
    return {std::to_string(batch_.basket_count()),
            cell_text(found.closed_itemsets),
            known(found.mean.support),
            known(found.stddev),
            known(found.low.support),
            known(found.high.support),
            cell_text(found.low.events),
            cell_text(found.mean.events),
            cell_text(found.high.events),
            known(found.max_support),
            cell_text(found.exact),
            known(found.mean_error),
            std::to_string(batch_.line_count()),
            cell_text(Decimal{total_utility(batch_), batch_.decimals})};
  }

  const stream::Question& question_;
  Batch batch_;
  Bytes bytes_;
};

inline Table fresh_table(const MemoryStream& stream, std::string_view ending, const Range& range,
                         const std::optional<GroupKey>& only_group = {}) {
  const Period period = period_of(range);
  std::map<GroupKey, Sales> groups;
  if (!stream.has_groups) groups[GroupKey()];
  for (const Sale& sale : stream.source.sales)
    if (period.holds(sale.at) && (!only_group || sale.group == *only_group))
      groups[sale.group].push_back(sale);
  Table table;
  for (const auto& [group, sales] : groups) {
    const FreshAnswers answers(stream.source.batch_of_sales(sales), stream.question);
    if (std::vector<Row> rows = answers.rows(*view_named(ending).part); !rows.empty())
      table[group] = std::move(rows);
  }
  return table;
}

// The bounds of the batches so far, of which the last ends the current window. Fewer than two without one.
inline std::vector<Bound> bounds_by_time(const MemoryStream& stream) {
  const stream::Batching& batching = stream.batching;
  const int64_t horizon = stream.source.batch_of_clock() + (batching.complete_batches ? 0 : 1);
  const std::set<int64_t> values = stream.source.values_in({.high = horizon * batch_length});
  if (values.empty() && !batching.follows_clock) return {};
  const int64_t end = batching.follows_clock ? horizon : *values.rbegin() / batch_length + 1;
  std::vector<Bound> bounds;
  for (int64_t batch = values.empty() ? end - 1 : *values.begin() / batch_length; batch <= end; ++batch)
    bounds.push_back(bound_at(batch * batch_length));
  return bounds;
}

inline std::vector<Bound> bounds_by_value(const MemoryStream& stream) {
  const MemorySource& source = stream.source;
  std::vector<Bound> bounds;
  for (const int64_t value : source.values_in(period_of({{}, source.not_yet()})))
    bounds.push_back(bound_at(value));
  if (!stream.batching.complete_batches)
    bounds.push_back(source.is_time ? source.first_value({source.not_yet(), {}}) : Bound());
  return bounds;
}

// Cuts are part of what a stream means, so these start from the stored ones, and know nothing else.
inline std::vector<Bound> bounds_by_count(const MemoryStream& stream) {
  const stream::Recollection cuts{stream::History::in(stream.store).cuts, {}, {}};
  return stream::timeline_of(stream.batching, stream.source, stream.batching.keep_history, false, cuts)
      .bounds;
}

inline std::vector<Bound> bounds_of(const MemoryStream& stream) {
  using enum stream::Batching::Kind;
  return stream.batching.kind == by_time    ? bounds_by_time(stream)
         : stream.batching.kind == by_value ? bounds_by_value(stream)
                                            : bounds_by_count(stream);
}

// Without its rows.
inline std::optional<ShownWindow> current_window(const MemoryStream& stream) {
  const std::vector<Bound> bounds = bounds_of(stream);
  if (bounds.size() < 2) return std::nullopt;
  const size_t batches = bounds.size() - 1;
  ShownWindow window{bounds[batches - 1], {{}, bounds.back()}, true, true};
  if (const std::optional<size_t> size = stream.batching.window_size) {
    window.is_full = batches >= *size;
    window.range.low =
        stream.batching.kind == stream::Batching::Kind::by_time
            ? bound_at(period_of(window.range).high - static_cast<int64_t>(*size) * batch_length)
            : bounds[batches - std::min(batches, *size)];
  }
  return window;
}

// Reads the view, and returns what it showed.
inline Shown expect_fresh(MemoryStream& stream, std::string_view ending,
                          const std::optional<GroupKey>& only_group = {}) {
  SCOPED_TRACE(ending);
  const std::optional<ShownWindow> expected = current_window(stream);
  Shown shown = stream.read(ending, only_group);
  EXPECT_EQ(shown.size(), expected ? 1U : 0U);
  if (!expected || shown.empty()) return {};
  EXPECT_EQ(shown[0].range.low, expected->range.low);
  EXPECT_EQ(shown[0].range.high, expected->range.high);
  EXPECT_EQ(shown[0].is_full, expected->is_full);
  EXPECT_EQ(shown[0].rows, fresh_table(stream, ending, expected->range, only_group));
  return shown;
}

inline constexpr std::array current_views = {"top_k", "top_k_items", "stats", "events"};

}  // namespace itemsets::testing
