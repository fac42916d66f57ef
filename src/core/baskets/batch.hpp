// A set of baskets, decoded.
#pragma once

#include <span>

#include "core/baskets/dictionary.hpp"
#include "core/baskets/utility.hpp"

namespace itemsets {

using ItemId = uint32_t;
using Count = uint32_t;

inline constexpr size_t max_lines = 2'000'000'000;

// In canonical form the same lines always give the same batch: keys and item names ascend, each basket's
// items ascend, nothing repeats, no basket is empty, no name is unused, and `decimals` is the least that
// serves. A batch is canonical unless it is called a draft.
struct Batch {
  Names keys;
  Names item_names;
  int decimals = 0;
  Vector<uint32_t> starts{0};  // basket b has the lines from starts[b] up to starts[b + 1]
  Vector<ItemId> items;        // places in item_names
  Vector<Utility> utilities;

  Count basket_count() const { return keys.size(); }
  size_t line_count() const { return items.size(); }
  std::span<const ItemId> items_of(size_t basket) const {
    return {items.data() + starts[basket], items.data() + starts[basket + 1]};
  }

  bool operator==(const Batch&) const = default;
};

// The sum of the magnitudes, or turnover_limit if it is no less.
Utility turnover_of(std::span<const Utility> utilities);

Utility total_utility(const Batch& batch);

bool has_spare_decimal(const Batch& batch);

// How many baskets hold each item.
Vector<Count> item_supports(const Batch& batch);

void check_line_count(size_t lines);

// Brings together, in key order, the runs of a draft's lines that share a key. `keys` ranks those of the
// runs.
void group_runs(Batch& draft, Ranking keys);

// Lines of one key and item become one line.
Batch canonical(Batch draft);

// The batches are canonical, with keys of one kind and items of one kind.
Batch merged(Vector<Batch> batches);

}  // namespace itemsets
