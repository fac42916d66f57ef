#include "core/topk/engine/ceilings.hpp"

#include "core/runtime/threads.hpp"
#include "core/topk/engine/window_rows.hpp"

namespace itemsets {
namespace {

// Returns the most that the item's baskets in the batch give to an itemset of the table.
Utility update_table(LiveTable& table, const Run& run, bool arrives, Search& search) {
  list_rows({&run, 1}, 1, search.root_rows);
  search.map.assign(table.ranks().back() + 1, table.ranks());
  if (arrives) return table.add(search.root_rows, search.map);
  table.remove(search.root_rows, search.map);
  return 0;
}

}  // namespace

std::span<const Rank> Ceiling::companions(Rank own) const {
  static constexpr std::array<Rank, staple_ranks> staples{0, 1, 2, 3, 4, 5, 6, 7};
  return table ? table->ranks() : std::span(staples).first(std::min(own, staple_ranks));
}

void Ceiling::drop_table() {
  if (!table) return;
  inside = outside = highest();
  table.reset();
}

void Ceilings::raise(const Window& window, Rank rank, Utility inside, Utility outside) {
  const ItemSums& sums = window.lists()[rank].sums;
  Ceiling& ceiling = ceilings_[rank];
  ceiling.inside =
      std::min({ceiling.inside + inside, sums.reach, ceiling.table ? sums.reach : sums.staple_reach});
  ceiling.outside = std::min(ceiling.outside + outside, sums.reach);
}

void Ceilings::reset(const Window& window) {
  ceilings_.clear();
  ceilings_.resize(window.lists().size());
  for (Rank rank = 0; rank < ceilings_.size(); ++rank) raise(window, rank, turnover_limit, turnover_limit);
}

void Ceilings::drop_tables() {
  for (Ceiling& ceiling : ceilings_) ceiling.drop_table();
}

size_t Ceilings::table_cells() const {
  size_t cells = 0;
  for (const Ceiling& ceiling : ceilings_)
    if (ceiling.table) cells += ceiling.table->cell_count();
  return cells;
}

void Ceilings::follow(const Window& window, const Window::Change& change, Utility threshold,
                      std::span<Search> team) {
  ceilings_.resize(window.lists().size());
  Vector<const WindowBatch::Item*> busy;
  const auto follow_batch = [&](const WindowBatch& batch, bool arrives) {
    busy.clear();
    size_t lines = 0;
    for (const WindowBatch::Item& item : batch.items) {
      Ceiling& ceiling = ceilings_[item.rank];
      const ItemSums& sums = window.lists()[item.rank].sums;
      // Rows that have left stay in a table, empty.
      if (ceiling.table && ceiling.table->row_count() > 2 * sums.support) ceiling.drop_table();
      // An itemset gains by a departure only what it lost there.
      if (!arrives) raise(window, item.rank, item.sums.losses, item.sums.losses);
      // A closer look pays only for an item that its ceiling alone may spare a search.
      if (ceiling.table ||
          (arrives && ceiling.outside < threshold && sums.reach >= threshold && item.sums.support > 1)) {
        busy.push_back(&item);
        lines += item.sums.support;
      } else if (arrives) {
        raise(window, item.rank, item.sums.staple_reach, item.sums.reach);
      }
    }
    const auto look_closer = [&](unsigned worker, size_t index) {
      const WindowBatch::Item& item = *busy[index];
      const Run run{&batch, batch.occurrences_of(item)};
      Ceiling& ceiling = ceilings_[item.rank];
      Search& search = team[worker];
      const Utility inside =
          ceiling.table ? update_table(*ceiling.table, run, arrives, search) : item.sums.staple_reach;
      if (!arrives) return;
      search.screen.start(item.rank);
      screen_rows({&run, 1}, 0, search.screen);
      raise(window, item.rank, inside,
            search.screen.finish(turnover_limit, ceiling.companions(item.rank)).best_outside);
    };
    parallel_for(busy.size(), look_closer, lines);
  };
  for (const auto& batch : change.departed) follow_batch(*batch, false);
  for (const auto& batch : change.arrived) follow_batch(*batch, true);
}

}  // namespace itemsets
