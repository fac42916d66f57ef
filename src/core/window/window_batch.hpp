// One batch of a window, and what it adds to each item's sums.
#pragma once

#include <memory>

#include "core/baskets/blocks.hpp"
#include "core/window/occurrence.hpp"

namespace itemsets {

struct ItemSums {
  Utility utility = 0;
  // No itemset of this item and earlier ones has more utility than `reach`, or less than minus `losses`.
  Utility reach = 0;
  Utility staple_reach = 0;  // with staples alone
  Utility losses = 0;
  Count support = 0;

  ItemSums& operator+=(const ItemSums& other) {
    utility += other.utility;
    reach += other.reach;
    staple_reach += other.staple_reach;
    losses += other.losses;
    support += other.support;
    return *this;
  }
};

struct WindowBatch : LineStore {
  // Until the window has numbered its items, a line names one by its place in `item_names`.
  WindowBatch(Batch batch, int decimals, uint64_t source);

  Count basket_count() const { return keys.size(); }
  uint32_t end_of_basket(Occurrence occurrence) const;
  // How many of a signed basket's first lines it takes to see all that it has of the first ranks.
  uint32_t lines_up_to(size_t basket, Signature first_ranks) const {
    return is_sorted ? std::popcount(signatures[basket] & first_ranks) : starts[basket + 1] - starts[basket];
  }
  void release_lines();

  uint64_t fingerprint;
  bool departed = false;
  bool is_sorted = true;  // as its window is
  Rank rank_count = 0;    // how many the window had when the batch came
  Names keys;
  Names item_names;
  Vector<Rank> new_ranks;  // what the lines' present numbers are to become
  Vector<uint32_t> starts;
  // Once the batch is signed: those of its baskets and, if it is sorted, the TWU of the first ranks, counting
  // only their lines.
  Vector<Signature> signatures;
  Vector<Utility> leading_twu;
  Vector<Vector<Occurrence>> occurrences;
};

using WindowBatches = Vector<std::unique_ptr<WindowBatch>>;
using BatchSpan = std::span<const std::unique_ptr<WindowBatch>>;

inline const WindowBatch& batch_of(const Run& run) { return static_cast<const WindowBatch&>(*run.lines); }

size_t line_count_of(BatchSpan batches);

// Some baskets of a batch: one thread's task.
struct BatchPart {
  WindowBatch* batch;
  BasketStarts starts;

  size_t first_basket() const { return starts.data() - batch->starts.data(); }

  // Gives the lines new ranks, and in a sorted batch puts them in that order.
  void rerank(std::span<const Rank> new_ranks) const;
  // `sign` is 1, or -1 to take the baskets out again. Returns a bound on the reach of any line.
  template <int sign>
  Utility add_to(std::span<ItemSums> sums, uint32_t max_size) const;
};

// In order. Only a batch with more than its share of the work is cut.
Vector<BatchPart> parts_of(BatchSpan batches);

// Signs the batches that are not yet.
void sign(BatchSpan batches);

}  // namespace itemsets
