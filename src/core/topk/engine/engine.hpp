// The default search; docs/algorithms.md describes it.
#pragma once

#include "core/topk/engine/search.hpp"

namespace itemsets {

// Splits the itemsets by their last item in the window's order, and remembers for each item how far its
// itemsets fell short. After a slide, only the items whose itemsets may have caught up are searched again.
class Engine {
 public:
  // Must see every change of the window. `same_sizes` tells whether min_size is what it was.
  void follow(const Window& window, const Window::Change& change, bool same_sizes);

  void search(const Task& task);

 private:
  // No itemset of an item and earlier ones, other than the item alone, has more utility.
  struct Ceiling {
    Utility with_staples;  // if the others are all staples
    Utility with_others;

    Utility highest() const { return std::max(with_staples, with_others); }
    void raise(Ceiling gain, const ItemSums& sums);
  };

  void raise_ceilings(const Window& window, const WindowBatch& arrived);
  void offer_single_items(const Task& task);

  // Returns how many it took.
  Rank search_leading_items(const Task& task);
  void search_item_by_item(const Task& task, Rank first);
  void search_item(const Task& task, Rank rank, Search& search);
  void search_with_required_items(const Task& task);

  Vector<Ceiling> ceilings_;  // by rank
  Utility last_threshold_ = 0;
  Search leader_;
  Vector<Search> team_;
};

}  // namespace itemsets
