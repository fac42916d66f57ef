// What the engine knows about each item's itemsets from earlier windows. An item's itemsets are those of two
// or more items in which it has the last rank.
#pragma once

#include "core/topk/engine/search.hpp"

namespace itemsets {

struct Ceiling {
  // No itemset has more utility than `inside` if its other items are all companions, or else than `outside`.
  Utility inside = 0;
  Utility outside = 0;
  // While slides are small, an item that needs frequent searches keeps its table up to date. Its companions
  // are then that table's columns, and otherwise the staples.
  std::unique_ptr<LiveTable> table;

  Utility highest() const { return std::max(inside, outside); }
  std::span<const Rank> companions(Rank own) const;
  void drop_table();
};

class Ceilings {
 public:
  // Knows no more than the window's sums tell.
  void reset(const Window& window);

  // Raises them by what the change can have added. `threshold` is the last search's.
  void follow(const Window& window, const Window::Change& change, Utility threshold, std::span<Search> team);

  void drop_tables();
  size_t table_cells() const;

  Ceiling& operator[](Rank rank) { return ceilings_[rank]; }

 private:
  void raise(const Window& window, Rank rank, Utility inside, Utility outside);

  Vector<Ceiling> ceilings_;
};

}  // namespace itemsets
