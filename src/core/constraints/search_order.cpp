#include "core/constraints/search_order.hpp"

#include "core/baskets/lists.hpp"

namespace itemsets {

SearchOrder::SearchOrder(std::span<const Count> supports, uint64_t min_support, const ItemFilter& filter)
    : ranks_(supports.size(), no_rank) {
  const std::span<const ItemId> required = filter.required();
  const auto is_frequent = [&](ItemId item) { return supports[item] >= min_support; };
  if (!filter.is_satisfiable() || !std::ranges::all_of(required, is_frequent)) return;

  const bool needs_choice = filter.any_of().is_limited() && !filter.any_of().has_any_of(required);
  Vector<uint64_t> free_keys;
  Vector<uint64_t> chosen_keys;
  for (ItemId item = 0; item < supports.size(); ++item) {
    checkpoint(item);
    if (!is_frequent(item) || std::ranges::binary_search(required, item)) continue;
    (needs_choice && filter.any_of().has(item) ? chosen_keys : free_keys)
        .push_back(uint64_t{~supports[item]} << 32 | item);
  }
  if (needs_choice && chosen_keys.empty()) return;

  for (Vector<uint64_t>* keys : {&free_keys, &chosen_keys}) {
    sort_with_checkpoints(*keys);
    for (const uint64_t key : *keys) items_.push_back(static_cast<ItemId>(key));
  }
  items_.insert(items_.end(), required.begin(), required.end());
  for (Rank rank = 0; rank < size(); ++rank) ranks_[items_[rank]] = rank;
  for (size_t place = 0; place < required.size(); ++place) least_ranks_.push_back(size() - 1 - place);
  if (needs_choice) least_ranks_.push_back(free_keys.size());
}

Vector<ItemId> SearchOrder::items_of(std::span<const Rank> ranks) const {
  Vector<ItemId> items(ranks.size());
  std::ranges::transform(ranks, items.begin(), [&](Rank rank) { return items_[rank]; });
  std::ranges::sort(items);
  return items;
}

Vector<ItemId> SearchOrder::first_extension(std::span<const Rank> prefix, Vector<Rank> candidates,
                                            size_t count) const {
  count = std::min(count, candidates.size());
  std::ranges::partial_sort(candidates, candidates.begin() + count, {},
                            [&](Rank rank) { return items_[rank]; });
  candidates.resize(count);
  candidates.append_range(prefix);
  return items_of(candidates);
}

}  // namespace itemsets
