#include "core/window/item_lists.hpp"

#include "core/window/reach.hpp"

namespace itemsets {
namespace {

// Returns the ranks that occur, and adds their supports to `counts`.
Vector<Rank> count_ranks(const BatchPart& part, size_t rank_count, uint32_t* __restrict counts) {
  Vector<Rank> found(std::min<size_t>(rank_count, part.starts.back() - part.starts.front()) + 1);
  Rank* __restrict next = found.data();
  const Rank* ranks = part.batch->ranks.data() + part.starts.front();
  for_each_step(part.starts.back() - part.starts.front(), [&](size_t line) {
    const Rank rank = *next = ranks[line];
    next += counts[rank]++ == 0 ? 1 : 0;
  });
  found.resize(next - found.data());
  return found;
}

// Writes each line whose rank has a cursor to the place before that, and moves the cursor on.
template <class ReachOf>
void place_occurrences(const BatchPart& part, uint32_t* __restrict cursors, Occurrence* __restrict places,
                       const ReachOf& reach_of) {
  struct Hit {
    uint32_t first_line;
    uint32_t line;
  };
  const Rank* ranks = part.batch->ranks.data();
  const Utility* utilities = part.batch->utilities.data();
  const LineStore packing{{}, {}, part.batch->reach_shift};
  Continuations continuations;
  Vector<Hit> hits;
  for_each_block(part.starts, [&](BasketStarts block) {
    hits.resize(block.back() - block.front() + 1);
    Hit* __restrict end = hits.data();
    const int8_t* continues = continuations.of(block);
    for (uint32_t line = block.front(), stop = block.back(), first_line = line; line < stop; ++line) {
      first_line = std::max(first_line, line & ~static_cast<uint32_t>(int32_t{*continues++}));
      *end = {first_line, line};
      end += cursors[ranks[line]] != 0 ? 1 : 0;
    }
    Reach earlier;
    uint32_t next = 0;  // the first line that `earlier` lacks
    for (const auto [first_line, line] : std::span(hits.data(), end)) {
      earlier.keep(-static_cast<Utility>(next > first_line));
      for (next = std::max(next, first_line); next < line; ++next) earlier.add(utilities[next]);
      const Utility utility = utilities[next++];
      Occurrence* place = places + (cursors[ranks[line]]++ - 1);
      __builtin_prefetch(place + 8, 1);
      *place = {first_line, line, packing.packed(std::max<Utility>(utility + reach_of(earlier), 0))};
      earlier.add(utility);
    }
  });
}

}  // namespace

ItemLists::Listing ItemLists::listing_of(const BatchPart& part, uint32_t first_list,
                                         uint32_t* cursors) const {
  Vector<Rank> found = count_ranks(part, list_of_.size(), cursors);
  std::erase_if(found, [&](Rank rank) {
    const bool is_wanted = list_of_[rank] - first_list < lists_.size() - first_list;
    cursors[rank] *= is_wanted ? 1 : 0;
    return !is_wanted;
  });
  Listing listing;
  if (found.empty()) return listing;
  listing.ends.reserve(found.size());
  uint32_t end = 0;
  for (const Rank rank : found) {
    end += std::exchange(cursors[rank], end + 1);
    listing.ends.emplace_back(list_of_[rank], end);
  }
  listing.occurrences.resize(end);
  with_reach_of(max_size_ - 1, list_of_.size(), [&](const auto& reach_of) {
    place_occurrences(part, cursors, listing.occurrences.data(), reach_of);
  });
  for (const Rank rank : found) cursors[rank] = 0;
  return listing;
}

void ItemLists::fill(BatchSpan batches, uint32_t first_list) {
  if (first_list == lists_.size()) return;
  const Vector<BatchPart> parts = parts_of(batches);
  Vector<Listing> listings(parts.size());
  cursors_.resize(worker_count());
  const auto list_part = [&](unsigned worker, size_t index) {
    cursors_[worker].resize(list_of_.size(), 0);
    listings[index] = listing_of(parts[index], first_list, cursors_[worker].data());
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
  lists_.resize(ranks_.size());
  for (List& list : std::span(lists_).subspan(first_list))
    list.runs.reserve(std::min<size_t>(batches.size(), 8));
  fill(batches, first_list);
}

void ItemLists::take_departed(Rank rank, Count count, Vector<Run>& taken) {
  List& list = lists_[list_of_[rank]];
  Run* const first = list.runs.data() + list.first;
  // The oldest runs are the ones to leave, as a rule, so the gap is closed from the front.
  for (Run* run = first; count > 0; ++run) {
    if (!batch_of(*run).departed) continue;
    count -= run->occurrences.size();
    taken.push_back(*run);
    std::move_backward(list.runs.data() + list.first++, run, run + 1);
  }
  if (4 * list.first < list.runs.size()) return;
  list.runs.erase(list.runs.begin(), list.runs.begin() + std::exchange(list.first, 0));
}

}  // namespace itemsets
