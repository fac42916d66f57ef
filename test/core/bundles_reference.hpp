// Bundles as the manual defines them, by trying every itemset for every place.
#pragma once

#include "core/bundles/bundles.hpp"
#include "core/bundles/chance.hpp"
#include "core/bundles/score.hpp"
#include "core/small_shop.hpp"

namespace itemsets::testing {

inline std::optional<double> largest_basket_share(const SmallShop& shop, ItemBits itemset) {
  Utility largest = 0;
  Utility sum = 0;
  for (const PlainBasket& basket : shop.baskets) {
    const Utility size = basket.holds(itemset) ? std::abs(basket.utility_of(itemset)) : 0;
    largest = std::max(largest, size);
    sum += size;
  }
  return sum > 0 ? std::optional(static_cast<double>(largest) / static_cast<double>(sum)) : std::nullopt;
}

class Splits {
 public:
  explicit Splits(const SmallShop& shop) : supports_(itemset_count) {
    for (const PlainBasket& basket : shop.baskets) {
      size_t size_class = 0;
      while (size_t{1} << size_class < basket.size) ++size_class;
      for (ItemBits part = basket.items; part != 0; part = (part - 1) & basket.items)
        ++supports_[part].at(size_class);
      ++supports_[0].at(size_class);
    }
  }

  double expected_support(ItemBits itemset) const {
    return greatest(itemset, [](Overlap overlap) { return overlap.expected; });
  }
  double p_value(ItemBits itemset) const {
    return greatest(itemset, [&](Overlap overlap) { return p_value_of(support_of(itemset), overlap); });
  }
  Count support_of(ItemBits itemset) const {
    return std::ranges::fold_left(supports_[itemset], 0U, std::plus());
  }

 private:
  template <class Figure>
  double greatest(ItemBits itemset, const Figure& figure) const {
    double most = 0;
    for (ItemBits part = (itemset - 1) & itemset; part != 0; part = (part - 1) & itemset)
      most = std::max(most, figure(overlap_of(supports_[part], supports_[itemset ^ part], supports_[0])));
    return most;
  }

  std::vector<std::array<Count, 6>> supports_;  // by itemset, then by size class
};

// Items, utility, support, own utility, expected support, p-value and largest basket's share.
using BundleRow = std::tuple<ItemBits, Utility, Count, Utility, double, double, double>;

// min_support is at least 2, so that no filler has it.
class BruteForceBundles {
 public:
  BruteForceBundles(const SmallShop& shop, const BundlesRequest& request)
      : shop_(shop), request_(request), splits_(shop), spent_(shop.baskets.size()), counted_(spent_) {
    find_real_itemsets();
  }

  std::vector<BundleRow> rows() {
    size_t weak_rows = 0;
    while (rows_.size() < request_.k) {
      ItemBits itemset = best(weak_rows * 10 <= rows_.size());
      if (itemset == 0) itemset = best(true);
      if (itemset == 0) break;
      weak_rows += is_weak(chance_share_of(itemset)) ? 1 : 0;
      add_row(itemset);
    }
    return rows_;
  }

 private:
  void find_real_itemsets() {
    double items = 0;
    for (ItemBits item = 1; item < itemset_count; item *= 2)
      items += splits_.support_of(item) >= request_.min_support ? 1 : 0;
    const double level = std::min(10 / std::max(items * (items - 1) / 2, 1.0), 0.01);
    for (ItemBits itemset = 1; itemset < itemset_count; ++itemset) {
      const auto is_real_without = [&](int item) {
        return std::popcount(itemset) == 2 || std::ranges::contains(real_, itemset ^ 1U << item);
      };
      if (std::popcount(itemset) >= 2 && splits_.support_of(itemset) >= request_.min_support &&
          std::ranges::all_of(items_in(itemset), is_real_without) && splits_.p_value(itemset) <= level)
        real_.push_back(itemset);
    }
  }

  double chance_share_of(ItemBits itemset) const {
    return splits_.expected_support(itemset) / splits_.support_of(itemset);
  }

  float score(ItemBits itemset) const {
    std::vector<Utility> sizes;
    std::vector<Utility> fresh;
    for (size_t basket = 0; basket < spent_.size(); ++basket) {
      if (!shop_.baskets[basket].holds(itemset)) continue;
      const Utility utility = shop_.baskets[basket].utility_of(itemset);
      if (utility != 0) sizes.push_back(std::abs(utility));
      if ((spent_[basket] & itemset) == 0) fresh.push_back(utility);
    }
    if (fresh.size() < request_.min_support || shop_.utility_of(itemset) <= 0) return 0;
    std::ranges::sort(sizes);
    const Utility cap = most_usual_baskets * sizes[sizes.size() / 2];
    Utility capped = 0;
    for (const Utility utility : fresh) capped += std::clamp(utility, -cap, cap);
    return score_of(capped, splits_.support_of(itemset), chance_share_of(itemset));
  }

  ItemBits best(bool may_be_weak) const {
    ItemBits best = 0;
    float best_score = 0;
    for (const ItemBits itemset : real_) {
      const auto shares_too_much = [&](const BundleRow& row) {
        return std::cmp_greater(std::popcount(std::get<0>(row) & itemset), request_.max_shared_items);
      };
      if (!meets_limits(itemset, request_) || std::ranges::any_of(rows_, shares_too_much)) continue;
      if (!may_be_weak && is_weak(chance_share_of(itemset))) continue;
      const float own = score(itemset);
      if (own > best_score || (own == best_score && tie_order_of(itemset) < tie_order_of(best)))
        std::tie(best, best_score) = std::pair(itemset, own);
    }
    return best;
  }

  void add_row(ItemBits itemset) {
    Utility own_utility = 0;
    for (size_t basket = 0; basket < spent_.size(); ++basket) {
      if (!shop_.baskets[basket].holds(itemset)) continue;
      own_utility += shop_.baskets[basket].utility_of(itemset & ~counted_[basket]);
      counted_[basket] |= itemset;
      if ((spent_[basket] & itemset) == 0) spent_[basket] |= itemset;
    }
    rows_.emplace_back(itemset, shop_.utility_of(itemset), shop_.support_of(itemset), own_utility,
                       splits_.expected_support(itemset), splits_.p_value(itemset),
                       largest_basket_share(shop_, itemset).value_or(0));
  }

  const SmallShop& shop_;
  const BundlesRequest& request_;
  Splits splits_;
  std::vector<ItemBits> real_;
  std::vector<ItemBits> spent_;  // by basket, like counted_
  std::vector<ItemBits> counted_;
  std::vector<BundleRow> rows_;
};

}  // namespace itemsets::testing
