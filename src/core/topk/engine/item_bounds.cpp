#include "core/topk/engine/item_bounds.hpp"

namespace itemsets {

void ItemBounds::add_new_lists(const Window& window) {
  for (const Rank rank : window.lists().ranks().subspan(bounds_.size())) {
    const ItemSums& sums = window.sums()[rank];
    bounds_.push_back({std::min(sums.staple_reach, sums.reach), sums.reach, nullptr});
  }
}

void ItemBounds::drop_trees() {
  for (ItemBound& known : bounds_) known.tree.reset();
}

size_t ItemBounds::tree_bytes() const {
  size_t bytes = 0;
  for (const ItemBound& known : bounds_) bytes += known.tree ? known.tree->bytes() : 0;
  return bytes;
}

void ItemBounds::follow(const Window& window, const Window::Change& change, Utility threshold,
                        std::span<Search> team) {
  const auto follow_item = [&](unsigned worker, size_t list) {
    const Window::Shift& shift = change.shifts[list];
    if (shift.departed.empty() && shift.arrived.empty()) return;
    const ItemSums& sums = window.sums()[shift.rank];
    ItemBound& known = bounds_[list];
    // An itemset gains by a departure only what it lost there.
    known.inside = std::min(
        {known.inside + shift.departed_losses + shift.arrived_staple_reach, sums.staple_reach, sums.reach});
    known.outside += shift.departed_losses;
    Utility gain = shift.arrived_reach;
    if (known.tree) {
      known.tree->follow(shift.departed, -1);
      known.tree->follow(shift.arrived, 1);
    } else if (gain > 0 && known.outside < threshold && sums.reach >= threshold &&
               (shift.arrived.size() > 1 || shift.arrived[0].occurrences.size() > 1)) {
      // A closer look pays only for an item that its bound alone may spare a search.
      gain = team[worker].screen_item(shift.rank, shift.arrived, 0, turnover_limit).best_outside;
    }
    known.outside = std::min(known.outside + gain, sums.reach);
  };
  // Lists that another algorithm or goal opened have no bound yet.
  parallel_for(std::min(bounds_.size(), change.shifts.size()), follow_item, line_count_of(change.arrived));
}

}  // namespace itemsets
