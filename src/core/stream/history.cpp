#include "core/stream/history.hpp"

#include <algorithm>

#include "core/stream/views.hpp"

namespace itemsets::stream {
namespace {

void seal_windows_with(const Bound& batch, History& history, const Source& source) {
  auto window = std::ranges::partition_point(
      history.windows, [&](const KeptWindow& kept) { return source.starts_before(kept.last_batch, batch); });
  for (; window != history.windows.end(); ++window) {
    // The range of one that is still to be computed, or has been left behind, says nothing of the next.
    if (!source.starts_before(batch, window->range.low)) {
      window->is_sealed = true;
    } else if (window->parts != 0 && !window->is_sealed) {
      break;
    }
  }
}

}  // namespace

const KeptWindow* History::before(const KeptWindow& window) const {
  const KeptWindow* earlier = &window == windows.data() ? nullptr : &window - 1;
  return earlier != nullptr && earlier->range.high == window.last_batch ? earlier : nullptr;
}

size_t History::place_of(const Bound& last_batch, const Source& source) {
  auto found = std::ranges::partition_point(
      windows, [&](const KeptWindow& kept) { return source.starts_before(kept.last_batch, last_batch); });
  if (found == windows.end() || found->last_batch != last_batch) {
    found = windows.emplace(found);
    found->id = ++last_id;
    found->last_batch = found->range.low = last_batch;
  }
  return found - windows.begin();
}

void History::keep_last(size_t count, Draft& draft) {
  remove(0, windows.size() - std::min(count, windows.size()), draft);
}

void History::remove(size_t first, size_t end, Draft& draft) {
  for (const KeptWindow& window : std::span(windows).subspan(first, end - first))
    for (const Part& part : parts())
      if ((window.parts & part.bit()) != 0) draft.clear(part.shelf(), window.id);
  windows.erase(windows.begin() + first, windows.begin() + end);
}

void review(History& history, Tallies& tallies, const Timeline& timeline, const Sightings& seen,
            const ReviewScope& scope, const Source& source) {
  const std::vector<Bound>& bounds = timeline.bounds;
  const size_t end = timeline.batch_count();
  Tallies reviewed;
  size_t place = 0;
  const auto add_sighting = [&] {
    if (const std::optional<Tally>& sighting = seen[place++]; sighting && sighting->lines > 0)
      reviewed.push_back(*sighting);
  };
  const Tally* previous = nullptr;
  // A purge may have emptied the batch before, which nobody has read since.
  const auto is_oldest_left = [&] { return previous == nullptr || !source.first_value(previous->range); };
  for (const Tally& tally : tallies) {
    checkpoint();
    while (place < end && bounds[place] != tally.range.low &&
           source.starts_before(bounds[place], tally.range.low))
      add_sighting();
    const bool is_same = place < end && timeline.range_of(place, place) == tally.range;
    if (!is_same && bounds[end] && !source.starts_before(tally.range.low, bounds[end])) break;

    // A batch may have been cut in several since, or have gone with its value.
    size_t next = is_same ? place + 1 : place;
    while (!is_same && next < end && source.starts_within(bounds[next], tally.range)) ++next;
    const auto parts = std::span(seen).subspan(place, next - place);
    const bool is_behind = place == 0 && bounds[0] != tally.range.low && !timeline.is_exhaustive;
    if (is_behind || std::ranges::contains(parts, false, &std::optional<Tally>::has_value)) {
      reviewed.push_back(tally);
      place = is_behind ? place : next;
    } else {
      uint64_t lines = 0;
      for (const std::optional<Tally>& part : parts)
        if (part && (!scope.has_single_values || !tally.range.low || part->range.low == tally.range.low))
          lines += part->lines;
      if (lines < tally.lines && (lines == 0 || place < scope.first_current || is_oldest_left()))
        seal_windows_with(tally.range.low, history, source);
      if (is_same && place < scope.first_followed && lines > 0) {
        reviewed.push_back({tally.range, lines, tally.digest});
        ++place;
      }
    }
    previous = &tally;
  }
  while (place < end) add_sighting();
  tallies = std::move(reviewed);
}

void forget_tallies_before(const Bound& low, Tallies& tallies, const Timeline& timeline,
                           const Source& source) {
  tallies.erase(tallies.begin(), std::ranges::find_if(tallies, [&](const Tally& tally) {
                  return !source.starts_before(tally.range.low, low) ||
                         !source.starts_before(tally.range.low, timeline.bounds[0]);
                }));
}

}  // namespace itemsets::stream
