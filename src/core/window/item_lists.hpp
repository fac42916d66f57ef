// The iLists of a window: for each item that the search has asked for, a queue of its runs of occurrences.
// Most items of sparse data never come near the threshold, and dense data is searched without any.
#pragma once

#include "core/window/window_batch.hpp"

namespace itemsets {

class ItemLists {
 public:
  explicit ItemLists(uint32_t max_size) : max_size_(max_size) {}

  // Makes room for that many ranks.
  void grow(size_t rank_count) { list_of_.resize(rank_count, none); }

  bool has(Rank rank) const { return list_of_[rank] != none; }
  std::span<const Run> runs_of(Rank rank) const {
    const List& list = lists_[list_of_[rank]];
    return std::span(list.runs).subspan(list.first);
  }
  std::span<const Rank> ranks() const { return ranks_; }

  // Starts lists for those of the ranks that have none. The batches are all of the window's.
  void open(std::span<const Rank> ranks, BatchSpan batches);
  // Appends new batches to every list.
  void extend(BatchSpan batches) { fill(batches, 0); }
  // Moves the item's runs in departed batches, which have `count` occurrences, to the end of `taken`.
  void take_departed(Rank rank, Count count, Vector<Run>& taken);

 private:
  static constexpr uint32_t none = UINT32_MAX;

  struct List {
    Vector<Run> runs;
    uint32_t first = 0;  // those before it have left
  };
  // What one part of a batch adds.
  struct Listing {
    Vector<Occurrence> occurrences;
    Vector<std::pair<uint32_t, uint32_t>> ends;  // a list, and where its occurrences end
  };

  // A worker's buffers.
  struct Scratch {
    Vector<uint32_t> lines;    // of a part, those that have a list to fill
    Vector<uint32_t> cursors;  // by rank; all zero between parts
  };

  void fill(BatchSpan batches, uint32_t first_list);
  Listing listing_of(const BatchPart& part, uint32_t first_list, Scratch& scratch) const;

  uint32_t max_size_;
  Vector<uint32_t> list_of_;  // by rank
  Vector<Rank> ranks_;
  Vector<List> lists_;
  Vector<Scratch> scratch_;
};

}  // namespace itemsets
