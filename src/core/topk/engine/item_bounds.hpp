// What the engine knows about each item's itemsets from earlier windows. An item's itemsets are those of two
// or more items in which it has the last rank.
#pragma once

#include "core/topk/engine/item_tree.hpp"
#include "core/topk/engine/search.hpp"

namespace itemsets {

struct ItemBound {
  // Upper bounds on utility: `inside` for the itemsets whose other items are all staples (see staple_ranks),
  // and `outside` for the rest.
  Utility inside = 0;
  Utility outside = 0;
  // While slides are small, an item that would need frequent searches has a tree.
  std::unique_ptr<ItemTree> tree;
  // How many searches the item's tree has stood in for, or less than none if it owes some for one that
  // failed.
  int tree_credit = 0;
  bool passed_screen = false;  // the last time

  Utility highest() const { return std::max(inside, outside); }
};

// One for each item that has a list, in the order of ItemLists::ranks().
class ItemBounds {
 public:
  void clear() { bounds_.clear(); }
  // Those of new lists know no more than the window's sums tell.
  void add_new_lists(const Window& window);

  // Raises them by what the change can have added. `threshold` is the last search's.
  void follow(const Window& window, const Window::Change& change, Utility threshold, std::span<Search> team);

  void drop_trees();
  size_t tree_bytes() const;

  ItemBound& operator[](size_t list) { return bounds_[list]; }

 private:
  Vector<ItemBound> bounds_;
};

}  // namespace itemsets
