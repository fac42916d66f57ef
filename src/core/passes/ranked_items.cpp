#include "core/passes/ranked_items.hpp"

namespace itemsets::passes {

ItemList list_items(const Census& census, std::span<const ItemId> items_by_rank,
                    std::span<const uint8_t> marks) {
  Vector<Rank> rank_of(census.names.size(), no_rank);
  for (Rank rank = 0; rank < marks.size(); ++rank)
    if (marks[rank] != 0) rank_of[items_by_rank[rank]] = rank;
  ItemList list{Names(census.names.kind()), {}, census.decimals};
  for_each_step(rank_of.size(), [&](size_t item) {
    if (rank_of[item] == no_rank) return;
    list.names.push_back(census.names[item]);
    list.ranks.push_back(rank_of[item]);
  });
  return list;
}

ItemList list_all_items(const Census& census, std::span<const ItemId> items_by_rank) {
  return list_items(census, items_by_rank, Vector<uint8_t>(items_by_rank.size(), 1));
}

}  // namespace itemsets::passes
