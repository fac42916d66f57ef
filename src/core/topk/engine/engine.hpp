// The default search; docs/algorithms.md describes it.
#pragma once

#include "core/topk/engine/ceilings.hpp"

namespace itemsets {

// Splits the itemsets by their last item in the window's order, and remembers for each item how far its
// itemsets fell short. After a slide, only the items whose itemsets may have caught up are searched again.
class Engine {
 public:
  // Must see every change of the window. `same_sizes` tells whether min_size is what it was.
  void follow(const Window& window, const Window::Change& change, bool same_sizes);

  bool has_slid_a_little() const { return keeps_tables_; }

  void search(const Task& task);

 private:
  void drop_tables();
  void offer_single_items(const Task& task);
  // Returns how many it took.
  Rank search_leading_items(const Task& task);
  void search_item_by_item(const Task& task, Rank first);
  void search_item(const Task& task, Rank rank, Search& search);
  void keep_table(const Task& task, Rank rank, Screen::Result& screened, Search& search);
  void search_with_required_items(const Task& task);

  Ceilings ceilings_;
  Utility last_threshold_ = 0;
  bool keeps_tables_ = false;
  std::atomic<int64_t> table_cells_left_{0};
  std::unique_ptr<LiveTable> leading_table_;
  Search leader_;
  Vector<Search> team_;
};

}  // namespace itemsets
