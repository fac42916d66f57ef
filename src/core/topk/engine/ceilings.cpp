#include "core/topk/engine/ceilings.hpp"

namespace itemsets {

void Ceilings::add_new_lists(const Window& window) {
  for (const Rank rank : window.lists().ranks().subspan(ceilings_.size())) {
    const ItemSums& sums = window.sums()[rank];
    ceilings_.push_back({std::min(sums.staple_reach, sums.reach), sums.reach, nullptr});
  }
}

void Ceilings::drop_trees() {
  for (Ceiling& ceiling : ceilings_) ceiling.tree.reset();
}

size_t Ceilings::tree_bytes() const {
  size_t bytes = 0;
  for (const Ceiling& ceiling : ceilings_) bytes += ceiling.tree ? ceiling.tree->bytes() : 0;
  return bytes;
}

void Ceilings::follow(const Window& window, const Window::Change& change, Utility threshold,
                      std::span<Search> team) {
  const auto follow_item = [&](unsigned worker, size_t list) {
    const Window::Shift& shift = change.shifts[list];
    if (shift.departed.empty() && shift.arrived.empty()) return;
    const ItemSums& sums = window.sums()[shift.rank];
    Ceiling& ceiling = ceilings_[list];
    // An itemset gains by a departure only what it lost there.
    ceiling.inside = std::min(
        {ceiling.inside + shift.departed_losses + shift.arrived_staple_reach, sums.staple_reach, sums.reach});
    ceiling.outside += shift.departed_losses;
    Utility gain = shift.arrived_reach;
    if (ceiling.tree) {
      ceiling.tree->follow(shift.departed, -1);
      ceiling.tree->follow(shift.arrived, 1);
    } else if (gain > 0 && ceiling.outside < threshold && sums.reach >= threshold &&
               (shift.arrived.size() > 1 || shift.arrived[0].occurrences.size() > 1)) {
      // A closer look pays only for an item that its ceiling alone may spare a search.
      gain = team[worker].screen_item(shift.rank, shift.arrived, 0, turnover_limit).best_outside;
    }
    ceiling.outside = std::min(ceiling.outside + gain, sums.reach);
  };
  // Lists that another algorithm or goal opened have no ceiling yet.
  parallel_for(std::min(ceilings_.size(), change.shifts.size()), follow_item, line_count_of(change.arrived));
}

}  // namespace itemsets
