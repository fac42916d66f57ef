#include "core/window/item_lists.hpp"

#include "core/window/reach.hpp"

namespace itemsets {
namespace {

// Far enough to ask for the cache line after the one that is being filled.
constexpr size_t occurrences_ahead = 8;
// Passing this many lists in order costs as much as following one line to its list.
constexpr size_t lists_per_line = 4;
// Most items occur in few batches, so a list starts with room for no more runs.
constexpr size_t first_runs = 8;
// Moving a list's runs up waits until one in so many has left.
constexpr size_t runs_per_gap = 4;

// Writes the occurrence of each of the lines where the cursor of its rank points, and moves that on.
template <class ReachOf>
void place_occurrences(const BatchPart& part, std::span<const uint32_t> lines, uint32_t* __restrict cursors,
                       Occurrence* __restrict places, const ReachOf& reach_of) {
  const Rank* ranks = part.batch->ranks.data();
  const Utility* utilities = part.batch->utilities.data();
  const LineStore packing{{}, {}, part.batch->reach_shift};
  Continuations continuations;
  auto wanted = lines.begin();
  for_each_block(part.starts, [&](BasketStarts block) {
    if (wanted == lines.end() || *wanted >= block.back()) return;
    const int8_t* continues = continuations.of(block);
    const uint32_t base = block.front();
    Reach earlier;
    uint32_t first_line = base;
    uint32_t next = base;  // the first line that `earlier` lacks
    const auto stop = std::lower_bound(
        wanted, wanted + std::min<ptrdiff_t>(lines.end() - wanted, block.back() - base), block.back());
    for (const uint32_t line : std::span(std::exchange(wanted, stop), stop)) {
      const auto step_to = [&](uint32_t own) {
        const int32_t mask = continues[own - base];  // NOLINT(bugprone-signed-char-misuse): it is a mask
        earlier.keep(mask);
        first_line = (first_line & mask) | (own & ~mask);
      };
      // As a rule the lines with lists are the first of their baskets, and none was skipped.
      if (((line - next) & continues[line - base]) != 0) [[unlikely]] {
        uint32_t skipped = line;
        while (skipped > next && continues[skipped - base] != 0) --skipped;
        for (step_to(skipped); skipped < line; ++skipped) earlier.add(utilities[skipped]);
      }
      step_to(line);
      const Utility utility = utilities[line];
      Occurrence* place = places + cursors[ranks[line]]++;
      __builtin_prefetch(place + occurrences_ahead, 1);
      *place = {first_line, line, packing.packed(std::max<Utility>(utility + reach_of(earlier), 0))};
      earlier.add(utility);
      next = line + 1;
    }
  });
}

}  // namespace

ItemLists::Listing ItemLists::listing_of(const BatchPart& part, uint32_t first_list, Scratch& scratch) const {
  const Rank* ranks = part.batch->ranks.data();
  const uint32_t first_line = part.starts.front();
  const size_t line_count = part.starts.back() - first_line;
  const uint32_t* list_of = list_of_.data();
  const uint32_t list_count = lists_.size() - first_list;
  uint32_t* __restrict lines = make_room(scratch.lines, line_count + 1);
  size_t count = 0;
  for_each_step(line_count, [&](size_t at) {
    const bool is_wanted = list_of[ranks[first_line + at]] - first_list < list_count;
    lines[count] = first_line + at;
    count += is_wanted ? 1 : 0;
  });
  if (count == 0) return {};

  scratch.cursors.resize(list_of_.size(), 0);
  uint32_t* __restrict cursors = scratch.cursors.data();
  for_each_step(count, [=](size_t at) { ++cursors[ranks[lines[at]]]; });
  Listing listing{Vector<Occurrence>(count), {}};
  listing.ends.reserve(std::min<size_t>(count, list_count));
  uint32_t end = 0;
  const auto claim = [&](uint32_t list) {
    if (cursors[ranks_[list]] == 0) return;
    end += std::exchange(cursors[ranks_[list]], 0);
    listing.ends.emplace_back(list, end);
  };
  if (count * lists_per_line < list_count) {
    for (size_t at = 0; at < count; ++at) claim(list_of[ranks[lines[at]]]);
  } else {
    for (uint32_t list = first_list; list < lists_.size(); ++list) claim(list);
  }
  end = 0;
  for (const auto& [list, its_end] : listing.ends) cursors[ranks_[list]] = std::exchange(end, its_end);
  with_reach_of(max_size_ - 1, list_of_.size(), [&](const auto& reach_of) {
    place_occurrences(part, {lines, count}, cursors, listing.occurrences.data(), reach_of);
  });
  for (const auto& [list, its_end] : listing.ends) cursors[ranks_[list]] = 0;
  return listing;
}

void ItemLists::fill(BatchSpan batches, uint32_t first_list) {
  if (first_list == lists_.size()) return;
  const Vector<BatchPart> parts = parts_of(batches);
  Vector<Listing> listings(parts.size());
  scratch_.resize(worker_count());
  const auto list_part = [&](unsigned worker, size_t index) {
    listings[index] = listing_of(parts[index], first_list, scratch_[worker]);
  };
  parallel_for(parts.size(), list_part, line_count_of(batches));
  for (size_t index = 0; index < parts.size(); ++index) {
    checkpoint();
    Listing& listing = listings[index];
    const Occurrence* occurrences = listing.occurrences.data();
    uint32_t first = 0;
    for (const auto& [list, end] : listing.ends)
      lists_[list].runs.push_back(
          {parts[index].batch, {occurrences + std::exchange(first, end), occurrences + end}});
    if (first > 0) parts[index].batch->occurrences.push_back(std::move(listing.occurrences));
  }
}

void ItemLists::open(std::span<const Rank> ranks, BatchSpan batches) {
  const uint32_t first_list = lists_.size();
  for (const Rank rank : ranks) {
    if (has(rank)) continue;
    list_of_[rank] = ranks_.size();
    ranks_.push_back(rank);
  }
  if (first_list == ranks_.size()) return;
  lists_.resize(ranks_.size());
  const Rank lowest = std::ranges::min(std::span(ranks_).subspan(first_list));
  while (!batches.empty() && batches.front()->rank_count <= lowest) batches = batches.subspan(1);
  for (List& list : std::span(lists_).subspan(first_list))
    list.runs.reserve(std::min(batches.size(), first_runs));
  fill(batches, first_list);
}

void ItemLists::take_departed(Rank rank, Count count, Vector<Run>& taken) {
  List& list = lists_[list_of_[rank]];
  const auto has_departed = [](const Run& run) { return batch_of(run).departed; };
  Run* const first = list.runs.data() + list.first;
  Run* end = first;
  for (; count > 0; ++end) {
    if (!has_departed(*end)) continue;
    count -= end->occurrences.size();
    taken.push_back(*end);
  }
  // The oldest runs are the ones to leave, as a rule, so the gaps are closed from the front.
  list.first +=
      std::remove_if(std::reverse_iterator(end), std::reverse_iterator(first), has_departed).base() - first;
  if (runs_per_gap * list.first < list.runs.size()) return;
  list.runs.erase(list.runs.begin(), list.runs.begin() + std::exchange(list.first, 0));
}

}  // namespace itemsets
