#include "core/stream/timeline.hpp"

#include <algorithm>
#include <ranges>

namespace itemsets::stream {
namespace {

bool is_finite(Instant instant) {
  return instant != std::numeric_limits<Instant>::min() && instant != std::numeric_limits<Instant>::max();
}

class Finder {
 public:
  Finder(const Batching& batching, const Source& source, size_t reach, const Recollection& known)
      : batching_(batching), source_(source), reach_(reach), known_(known), not_yet_(source.not_yet()) {}

  Timeline by_time(bool minds_end) const;
  Timeline by_value() const;
  Timeline by_count() const;

 private:
  struct Cutting {
    std::vector<Bound> cuts;
    uint64_t open = 0;  // baskets after the last cut
    Bound open_end;     // a cut that is dated after the clock only ends the open batch for now
  };

  std::vector<std::string> last_values(const Bound& high, size_t count) const;
  std::optional<int64_t> batch_of(const Bound& value) const;
  Bound last_value(const Bound& high) const;
  Cutting cut(std::vector<Bound> cuts, const Bound& high) const;
  Cutting cut_to_end(std::vector<Bound> cuts) const;
  Bound watch_clock(Timeline& timeline, const Bound& newest) const;

  const Batching& batching_;
  const Source& source_;
  size_t reach_;
  const Recollection& known_;
  Bound not_yet_;
};

// Looks where the batches were before it looks further back, which spares the partitions of older sales.
std::vector<std::string> Finder::last_values(const Bound& high, size_t count) const {
  const size_t behind = std::min(known_.starts.size(), count + 1);
  const Bound split = behind == 0 ? Bound() : *(known_.starts.end() - behind);
  if (!split || (high && !source_.precedes(*split, *high))) return source_.last_values({{}, high}, count);
  std::vector<std::string> values = source_.last_values({split, high}, count);
  if (values.size() < count) values.append_range(source_.last_values({{}, split}, count - values.size()));
  return values;
}

Bound Finder::last_value(const Bound& high) const {
  const std::vector<std::string> values = last_values(high, 1);
  return values.empty() ? Bound() : values[0];
}

std::optional<int64_t> Finder::batch_of(const Bound& value) const {
  if (!value || !is_finite(source_.instant_of(*value))) return std::nullopt;
  return source_.batch_of(*value);
}

Timeline Finder::by_time(bool minds_end) const {
  const auto start = [&](int64_t batch) { return source_.instant_of(source_.start_of(batch)); };
  const int lag = batching_.complete_batches ? 1 : 0;
  const int64_t today = source_.batch_of_clock();
  const std::string horizon = source_.start_of(today - lag + 1);
  const bool by_clock = batching_.follows_clock;
  const std::optional<int64_t> newest = by_clock ? today - lag : batch_of(last_value(horizon));
  const std::optional<int64_t> next =
      by_clock ? today - lag + 1 : batch_of(source_.first_value({horizon, {}}));

  Timeline timeline;
  if (next) timeline.valid_until = start(*next + lag);
  if (!newest) return timeline;
  timeline.newest_is_over = *newest < today;
  timeline.valid_from = start(*newest + (minds_end && timeline.newest_is_over ? 1 : lag));
  if (minds_end && !timeline.newest_is_over) timeline.valid_until = start(*newest + 1);

  const int64_t oldest = *newest - static_cast<int64_t>(reach_) + 1;
  for (int64_t batch = oldest; batch <= *newest + 1; ++batch) {
    checkpoint();
    timeline.bounds.emplace_back(source_.start_of(batch));
  }
  if (!batch_of(last_value(timeline.bounds[0])))
    timeline.first_place =
        batch_of(source_.first_value({timeline.bounds[0], horizon})).value_or(*newest) - oldest;
  return timeline;
}

// Returns the first value whose time has not come.
Bound Finder::watch_clock(Timeline& timeline, const Bound& newest) const {
  if (!not_yet_) return std::nullopt;
  Bound coming = source_.first_value({not_yet_, {}});
  if (newest) timeline.valid_from = source_.instant_of(*newest);
  if (coming) timeline.valid_until = source_.instant_of(*coming);
  return coming;
}

Timeline Finder::by_value() const {
  const size_t wanted = reach_ + (batching_.complete_batches ? 1 : 0);
  const std::vector<std::string> values = last_values(not_yet_, wanted);
  Timeline timeline;
  timeline.is_exhaustive = values.size() < wanted;
  timeline.newest_is_over = batching_.complete_batches;
  timeline.bounds.assign(values.rbegin(), values.rend());
  const Bound coming = watch_clock(timeline, values.empty() ? Bound() : values[0]);
  if (!batching_.complete_batches) timeline.bounds.push_back(coming);
  if (timeline.bounds.size() < 2) timeline.bounds.clear();
  return timeline;
}

// Goes on from the last of the cuts, up to `high`.
Finder::Cutting Finder::cut(std::vector<Bound> cuts, const Bound& high) const {
  Cutting cutting{std::move(cuts), 0, {}};
  source_.count_baskets({cutting.cuts.back(), high}, [&](const std::string& value, uint64_t baskets) {
    if (cutting.open_end) return;
    if (cutting.open >= batching_.baskets) {
      if (not_yet_ && !source_.precedes(value, *not_yet_)) return void(cutting.open_end = value);
      cutting.cuts.emplace_back(value);
      cutting.open = 0;
    }
    cutting.open += baskets;
  });
  return cutting;
}

// Until the open batch is counted from its own start, as the next reader will count it: a basket that spans
// the last cut counts on both sides then.
Finder::Cutting Finder::cut_to_end(std::vector<Bound> cuts) const {
  for (;;) {
    const size_t known = cuts.size();
    Cutting cutting = cut(std::move(cuts), {});
    if (cutting.cuts.size() == known) return cutting;
    cuts = std::move(cutting.cuts);
  }
}

Timeline Finder::by_count() const {
  Timeline timeline;
  Cutting cutting{
      known_.cuts.empty() ? std::vector<Bound>(1) : known_.cuts, known_.most_open.value_or(0), {}};
  std::vector<Bound>& cuts = cutting.cuts;
  const Bound last = last_value(not_yet_);
  watch_clock(timeline, last);
  timeline.cuts = cuts;
  timeline.most_open = known_.most_open.value_or(batching_.baskets);
  if (!last) return timeline;

  size_t batches = std::ranges::partition_point(
                       cuts, [&](const Bound& cut) { return !source_.starts_before(last, cut); }) -
                   cuts.begin();
  // Every line precedes the cuts that are remembered, if the source has begun again.
  const bool begins_again = batches == 0;
  if (begins_again) cuts.assign(batches = 1, {});
  timeline.newest_is_over = batches < cuts.size() || batching_.complete_batches;
  if (batches == cuts.size()) {
    if (begins_again || timeline.most_open >= batching_.baskets) cutting = cut_to_end(cuts);
    timeline.most_open = cutting.open;
    const bool is_full = cutting.open >= batching_.baskets;
    timeline.newest_is_over = is_full || batching_.complete_batches;
    batches = cuts.size() - (batching_.complete_batches && !is_full ? 1 : 0);
  }
  // A longer window or history, or one that has moved back, reaches past the cuts that are remembered.
  if (batches < reach_ && cuts[0]) {
    if (const Cutting earlier = cut({Bound()}, cuts[0]); earlier.open > 0) {
      cuts.insert_range(cuts.begin(), earlier.cuts);
      batches += earlier.cuts.size();
    }
  }
  const auto last_of = [&](size_t count) { return cuts.begin() + (batches - std::min(batches, count)); };
  // Enough for every kept window, and for a comparison of the two before the current one.
  timeline.cuts.assign(last_of(batching_.window_size.value_or(1) + batching_.keep_history + 1), cuts.end());
  cuts.push_back(cutting.open_end);
  if (batches > 0) timeline.bounds.assign(last_of(reach_), cuts.begin() + batches + 1);
  return timeline;
}

// A window that keeps everything has the batches that it had, and one for all before them.
void add_older_batches(Timeline& timeline, const Source& source, const Recollection& known) {
  if (timeline.bounds.empty() || !timeline.bounds[0]) return;
  std::vector<Bound> older(1);
  for (const Bound& start : known.starts)
    if (source.starts_before(older.back(), start) && source.starts_before(start, timeline.bounds[0]))
      older.push_back(start);
  timeline.bounds.insert_range(timeline.bounds.begin(), older);
  timeline.first_place += older.size();
}

}  // namespace

Timeline timeline_of(const Batching& batching, const Source& source, size_t depth, bool minds_end,
                     const Recollection& known) {
  const Finder finder(batching, source, batching.window_size.value_or(1) + depth - 1, known);
  Timeline timeline = batching.kind == Batching::Kind::by_time    ? finder.by_time(minds_end)
                      : batching.kind == Batching::Kind::by_count ? finder.by_count()
                                                                  : finder.by_value();
  if (!batching.window_size) add_older_batches(timeline, source, known);
  return timeline;
}

}  // namespace itemsets::stream
