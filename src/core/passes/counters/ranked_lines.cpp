#include "core/passes/counters/ranked_lines.hpp"

#include "core/baskets/sort_lines.hpp"
#include "core/bundles/chance.hpp"
#include "core/bundles/spent_lines.hpp"
#include "core/topk/task.hpp"

namespace itemsets::passes {
namespace {

Rank checked_rank_count(const ItemList& list) {
  const Rank highest = std::ranges::fold_left(list.ranks, Rank{0}, std::ranges::max);
  require_fitting(list.ranks.size() == list.names.size() && highest < max_lines && list.decimals >= 0 &&
                  list.decimals <= max_decimals);
  Vector<uint8_t> is_taken(highest + 1, 0);
  for (const Rank rank : list.ranks) require_fitting(std::exchange(is_taken[rank], 1) == 0);
  return highest + 1;
}

}  // namespace

std::optional<Vector<Rank>> ItemList::ranks_in(const Batch& batch, const Dictionary& numbered) const {
  if (batch.decimals > decimals || batch.item_names.kind() != names.kind()) return std::nullopt;
  Vector<Rank> rank_of(batch.item_names.size());
  for_each_step(rank_of.size(), [&](size_t item) {
    const std::optional<uint32_t> place = numbered.find(batch.item_names[item]);
    rank_of[item] = place ? ranks[*place] : no_rank;
  });
  return rank_of;
}

void ItemsetTrie::add(std::span<const Rank> itemset) {
  checkpoint();
  check_depth(itemset.size());
  require_fitting(!itemset.empty() && itemset[0] < roots_.size() &&
                  std::ranges::adjacent_find(itemset, std::less_equal()) == itemset.end());
  uint32_t index = 0;
  for (const Rank rank : itemset) {
    nodes_[index].child_bits |= uint64_t{1} << rank % 64;
    uint32_t& child = index == 0 ? roots_[rank] : children_[uint64_t{index} << 32 | rank];
    if (child == 0) {
      child = nodes_.size();
      nodes_.emplace_back();
    }
    index = child;
  }
  require_fitting(nodes_[index].itemset == no_itemset);
  nodes_[index].itemset = itemset_count_++;
  path_.resize(std::max(path_.size(), itemset.size()));
}

RankedLines::RankedLines(const ItemList& list)
    : list_(list),
      rank_count_(checked_rank_count(list)),
      dictionary_(list.names.kind()),
      bundles_(list.bundles.empty() ? 0 : rank_count_),
      bundle_sums_(list.bundles.size()),
      spent_(list.names.size(), 0),
      counted_(list.names.size(), 0) {
  dictionary_.intern_all(list.names);
  for (const Vector<Rank>& bundle : list.bundles) bundles_.add(bundle);
}

void RankedLines::load(const Batch& batch, BasketStarts block, const Rank* rank_of) {
  const Utility unit = powers_of_ten[list_.decimals - batch.decimals];
  const size_t first = block.front();
  const size_t count = block.back() - first;
  uint32_t* __restrict before = make_room(kept_before_, count + 1);
  Rank* __restrict ranks = make_room(ranks_, count);
  Utility* __restrict utilities = make_room(utilities_, count);
  uint32_t kept = 0;
  for (size_t line = 0; line < count; ++line) {
    before[line] = kept;
    ranks[kept] = rank_of[batch.items[first + line]];
    utilities[kept] = batch.utilities[first + line] * unit;
    kept += ranks[kept] != no_rank ? 1 : 0;
  }
  before[count] = kept;
  std::ranges::transform(block, make_room(starts_, block.size()),
                         [&](uint32_t start) { return before[start - first]; });
  sort_lines(starts_, ranks, utilities);
}

void RankedLines::spend(const RankedBasket& basket) {
  std::fill_n(spent_.begin(), basket.ranks.size(), 0);
  held_bundles_.clear();
  bundles_.for_each_match(basket, [&](uint32_t bundle, const Match&) { held_bundles_.push_back(bundle); });
  if (held_bundles_.empty()) return;
  std::fill_n(counted_.begin(), basket.ranks.size(), 0);
  std::ranges::sort(held_bundles_);
  const SpentLines taken{basket.utilities, spent_.data(), counted_.data()};
  for (const uint32_t bundle : held_bundles_) {
    const auto lines = list_.bundles[bundle] | std::views::transform([&](Rank rank) {
                         return std::ranges::lower_bound(basket.ranks, rank) - basket.ranks.begin();
                       });
    bundle_sums_[bundle].shares.add(taken.take(lines, bundle_sums_[bundle].own_utility));
  }
}

void add_by_class(Vector<Count>& counts, const Vector<Count>& others) {
  counts.resize(std::max(counts.size(), others.size()), 0);
  for (auto&& [count, other] : std::views::zip(counts, others)) count += other;
}

}  // namespace itemsets::passes
