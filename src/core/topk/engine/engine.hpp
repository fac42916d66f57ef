// The default search; docs/algorithms.md describes it.
#pragma once

#include "core/topk/engine/item_bounds.hpp"

namespace itemsets {

// Splits the itemsets by their last item in the window's order, and remembers for each item how far its
// itemsets fell short. After a slide, only the items whose itemsets may have caught up are searched again.
class Engine {
 public:
  // Must see every change of the window. `same_sizes` tells whether min_size is what it was.
  void follow(const Window& window, const Window::Change& change, bool same_sizes);

  // After a slide the k-th utility is likely to be near the last. These are thresholds to start from, each if
  // the one before left fewer than k itemsets. The last is zero.
  std::array<Utility, 3> guesses() const;
  void remember_threshold(Utility threshold);

  // The window is the task's; the search opens its lists and signs its baskets as it needs.
  void search(Window& window, const Task& task);

 private:
  void forget_small_slides();
  // Returns how many it took.
  Rank search_leading_items(Window& window, const Task& task);
  void open_lists(Window& window, const Task& task, Rank first);
  void search_item_by_item(const Task& task, Rank first);
  void search_item(const Task& task, Rank rank, ItemBound& known, Search& search);
  bool plant_tree(const Task& task, Rank rank, ItemBound& known);

  ItemBounds bounds_;
  Utility last_threshold_ = 0;
  double last_fall_ = 0;  // of the threshold, as a share
  bool slides_are_small_ = false;
  double changed_share_ = 1;  // by the last slide
  std::atomic<int64_t> tree_bytes_left_{0};
  std::unique_ptr<LiveTable> leading_table_;
  Search leader_;
  Vector<Search> team_;
};

}  // namespace itemsets
