#include "core/closed/tracker.hpp"

#include <algorithm>

#include "core/baskets/difference.hpp"
#include "core/closed/count.hpp"

namespace itemsets::closed {
namespace {

// Each changed basket may cost a pass over the window, so past either of these a recount is the safer bet.
constexpr size_t most_changes = 64;
constexpr size_t baskets_per_change = 4;
// An update may visit as many itemsets as a recount would, and this many in any case.
constexpr uint64_t spare_budget = 1000;

// The segments that one value has and another lacks.
struct Side {
  Vector<Segment> segments;
  Vector<Batch> batches;
  Vector<std::pair<uint32_t, Count>>
      baskets;  // the changed ones: a place in `batches`, and one in that batch

  size_t basket_count() const {
    size_t count = 0;
    for (const Segment& segment : segments) count += segment.basket_count;
    return count;
  }
};

struct Difference {
  Side gone;
  Side come;
};

bool starts_with(ByteSpan bytes, ByteSpan start) {
  return bytes.size() >= start.size() && std::ranges::equal(bytes.first(start.size()), start);
}

// Takes the next segment, if there is one.
void take_segment(Reader& in, Side& side) {
  if (!in.rest().empty()) side.segments.push_back(read_segment(in));
}

// A window loses segments at its start, gains them at its end, and may have some replaced where they are.
// It can have thousands, so those that stay are compared as bytes and not read. Nothing if the two are
// unlike in kind, or differ in too many.
std::optional<Difference> differing_segments(Reader before, Reader after) {
  if (after.rest().size() <= sizeof format_version || before.byte() != after.byte()) return std::nullopt;
  const auto first_of = [](Reader in) { return read_segment(in); };
  const Segment old_first = first_of(before);
  const Segment first = first_of(after);
  if (first.key_kind != old_first.key_kind || first.item_kind != old_first.item_kind) return std::nullopt;

  Difference difference;
  auto& [gone, come] = difference;
  Reader kept = before;
  while (!kept.rest().empty() && !starts_with(kept.rest(), first.bytes) &&
         gone.segments.size() < most_changes)
    take_segment(kept, gone);
  if (!starts_with(kept.rest(), first.bytes)) {
    kept = before;
    gone.segments.clear();
  }
  if (starts_with(after.rest(), kept.rest())) after.bytes(kept.bytes(kept.rest().size()).size());
  while (!kept.rest().empty() || !after.rest().empty()) {
    checkpoint();
    const ByteSpan next = kept.rest().empty() ? ByteSpan() : first_of(kept).bytes;
    if (!next.empty() && starts_with(after.rest(), next)) {
      after.bytes(kept.bytes(next.size()).size());
      continue;
    }
    take_segment(kept, gone);
    take_segment(after, come);
    if (gone.segments.size() + come.segments.size() > 2 * most_changes) return std::nullopt;
  }
  return difference;
}

// Lists the baskets of each side's last segment, but for those that both have alike: a segment that was
// collected afresh is mostly the same as the one that it replaces.
void add_unlike_baskets(Side& gone, Side& come) {
  const UnlikeBaskets unlike = unlike_baskets(gone.batches.back(), come.batches.back(), Likeness::items);
  for (const Count basket : unlike.gone) gone.baskets.emplace_back(gone.batches.size() - 1, basket);
  for (const Count basket : unlike.come) come.baskets.emplace_back(come.batches.size() - 1, basket);
}

// Fills in the baskets. False if more than `most` differ.
bool find_changed_baskets(Difference& difference, size_t most) {
  auto& [gone, come] = difference;
  if (gone.basket_count() > come.basket_count() + most || come.basket_count() > gone.basket_count() + most)
    return false;
  while (!gone.segments.empty() || !come.segments.empty()) {
    for (Side* side : {&gone, &come}) {
      side->batches.push_back(side->segments.empty() ? Batch() : decode(side->segments.back()));
      if (!side->segments.empty()) side->segments.pop_back();
    }
    add_unlike_baskets(gone, come);
    if (gone.baskets.size() + come.baskets.size() > most) return false;
  }
  return true;
}

}  // namespace

Statistics SupportTracker::statistics(ByteSpan value, const StatisticsRequest& request,
                                      const Batch* decoded) {
  // Taken out, so that an error cannot leave it half updated.
  std::optional<Last> last = std::exchange(last_, std::nullopt);
  if (!last || last->request != request || !update(*last, value)) {
    if (!last || last->request != request) witness_.forget();
    last = Last{request, {}, {}, {}, {}};
    const Value whole(value);
    if (whole.segments().empty()) return {};
    const Table baskets = decoded != nullptr ? table_of(*decoded) : table_of(decode(whole));
    recount(*last, whole, baskets);
    ++recounts_;
  }
  last->bytes.resize(value.size());
  std::ranges::copy(value, last->bytes.begin());
  last_ = std::move(last);
  return last_->statistics;
}

bool SupportTracker::update(Last& last, ByteSpan value) {
  std::optional<Difference> difference = differing_segments(Reader(last.bytes), Reader(value));
  const size_t most =
      last.statistics.exact ? std::min(most_changes, last.statistics.basket_count / baskets_per_change) : 0;
  if (!difference || !find_changed_baskets(*difference, most)) return false;
  const auto& [gone, come] = *difference;
  if (gone.baskets.empty() && come.baskets.empty()) return true;
  // Nothing was counted where the support could not be met.
  if (last.request.min_support > last.statistics.basket_count) return false;

  if (last.window && last.window->is_worn()) {
    last.histogram = last.window->histogram();
    last.window.reset();
  }
  if (last.histogram) {
    last.window =
        std::make_unique<LiveWindow>(Value(last.bytes), static_cast<Count>(last.request.min_support),
                                     *std::exchange(last.histogram, std::nullopt));
  }
  uint64_t budget = static_cast<uint64_t>(last.statistics.closed_itemsets) + spare_budget;
  for (const auto& [batch, basket] : gone.baskets)
    if (!last.window->remove(gone.batches[batch], basket, budget)) return false;
  for (const auto& [batch, basket] : come.baskets)
    if (!last.window->add(come.batches[batch], basket, budget)) return false;
  last.statistics = statistics_of(last.window->histogram(), last.window->basket_count());
  return last.statistics.closed_itemsets <= static_cast<double>(last.request.exact_limit);
}

void SupportTracker::recount(Last& last, const Value& value, const Table& baskets) {
  const Count basket_count = baskets.weight();
  const auto min_support = static_cast<Count>(std::min<uint64_t>(last.request.min_support, basket_count + 1));
  if (!witness_.shows_too_many(value, basket_count, min_support, last.request.exact_limit)) {
    last.histogram = count_closed(baskets, min_support, last.request.exact_limit);
    abandoned_counts_ += last.histogram ? 0 : 1;
  }
  last.statistics = last.histogram ? statistics_of(*last.histogram, basket_count)
                                   : statistics_of(estimate_closed(baskets, min_support), basket_count);
  witness_.expect(last.statistics.closed_itemsets);
}

}  // namespace itemsets::closed
