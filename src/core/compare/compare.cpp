#include "core/compare/compare.hpp"

#include "core/baskets/edit.hpp"
#include "core/bundles/chance.hpp"
#include "core/compare/change_search.hpp"

namespace itemsets {
namespace {

// Each item alone.
Vector<Mover> single_items(const Batch& before, const Batch& after) {
  Vector<Mover> items(before.item_names.size());
  const auto add = [&](const Batch& batch, Count Mover::* support, Utility Mover::* utility) {
    for_each_step(batch.line_count(), [&](size_t line) {
      Mover& own = items[batch.items[line]];
      ++(own.*support);
      own.*utility += batch.utilities[line];
    });
  };
  add(before, &Mover::support_before, &Mover::utility_before);
  add(after, &Mover::support_after, &Mover::utility_after);
  return items;
}

// Only an item with min_support in both periods joins others, or one new product would fill the list.
SearchOrder order_of(std::span<const Mover> items, const CompareRequest& request, const ItemFilter& filter) {
  Vector<Count> supports(items.size());
  std::ranges::transform(items, supports.begin(), [&](const Mover& item) {
    const bool joins = std::min(item.support_before, item.support_after) >= request.min_support;
    return joins ? item.support_before + item.support_after : 0;
  });
  return {supports, 1, filter};
}

// The sums of an itemset of two items or more.
Mover mover_of(std::span<const ItemId> items, const Periods& periods, const SearchOrder& order) {
  const ItemId rarest =
      std::ranges::min(items, {}, [&](ItemId item) { return periods.sales[order.rank_of(item)].size(); });
  Supports supports{0, 0};
  Utilities utilities{0, 0};
  for (const Sale& sale : periods.sales[order.rank_of(rarest)]) {
    checkpoint();
    const std::span<const Rank> ranks = periods.ranks_of(sale.basket);
    Utilities own{0, 0};
    const bool holds_all = std::ranges::all_of(items, [&](ItemId item) {
      const auto found = std::ranges::lower_bound(ranks, order.rank_of(item));
      if (found == ranks.end() || *found != order.rank_of(item)) return false;
      own += periods.utilities[std::to_address(found) - periods.ranks.data()];
      return true;
    });
    if (!holds_all) continue;
    supports += periods.supports[sale.basket];
    utilities += own;
  }
  return {{}, utilities.before, utilities.after, supports.before, supports.after};
}

class Comparer {
 public:
  // The batches are aligned.
  Comparer(const Batch& before, const Batch& after, const CompareRequest& request)
      : request_(request),
        baskets_{before.basket_count(), after.basket_count()},
        filter_(before.item_names, request.constraints),
        items_(single_items(before, after)),
        order_(order_of(items_, request, filter_)) {
    if (order_.size() >= 2 && request.max_size >= std::max<size_t>(order_.least_size(), 2))
      periods_.emplace(before, after, order_);
  }

  // The itemsets whose weighted utilities have the greatest positive sums.
  Vector<Mover> greatest(Weights weights) const {
    ChangeBoard board(request_.k);
    if (request_.min_size <= 1) offer_single_items(weights, board);
    if (periods_) search_changes(*periods_, order_, request_, weights, board);
    Vector<Change> changes = std::move(board).ranked();
    Vector<Mover> movers(changes.size());
    parallel_for(changes.size(), [&](unsigned /*worker*/, size_t index) {
      Vector<ItemId>& items = changes[index].items;
      Mover& mover = movers[index];
      mover = items.size() > 1 && periods_ ? mover_of(items, *periods_, order_) : items_[items[0]];
      mover.items = std::move(items);
      mover.p_value = p_value_of_difference({mover.support_before, baskets_.before},
                                            {mover.support_after, baskets_.after});
    });
    return movers;
  }

 private:
  void offer_single_items(Weights weights, ChangeBoard& board) const {
    for (ItemId item = 0; item < items_.size(); ++item) {
      checkpoint();
      const Mover& own = items_[item];
      if (std::max(own.support_before, own.support_after) < request_.min_support ||
          !filter_.admits({&item, 1}))
        continue;
      board.offer(
          {WideAmount{own.utility_before} * weights.before + WideAmount{own.utility_after} * weights.after,
           {item}});
    }
  }

  const CompareRequest& request_;
  BeforeAndAfter<Count> baskets_;
  ItemFilter filter_;
  Vector<Mover> items_;
  SearchOrder order_;
  std::optional<Periods> periods_;  // unless only single items can be listed
};

}  // namespace

Comparison compare(Batch before, Batch after, const CompareRequest& request) {
  const KeptThreads threads;
  before = without_items(std::move(before), request.constraints.excluding);
  after = without_items(std::move(after), request.constraints.excluding);
  align(before, after);
  Comparison comparison{{}, {}, before.item_names, before.decimals};
  if (request.per_basket) {
    comparison.divisor_before = std::max<Count>(before.basket_count(), 1);
    comparison.divisor_after = std::max<Count>(after.basket_count(), 1);
  }
  if (request.k == 0) return comparison;

  const Comparer comparer(before, after, request);
  before = after = Batch();
  // Multiplying by both divisors keeps the changes whole, and in the same order.
  const int64_t weight_before = comparison.divisor_after;
  const int64_t weight_after = comparison.divisor_before;
  comparison.rises = comparer.greatest({-weight_before, weight_after});
  comparison.falls = comparer.greatest({weight_before, -weight_after});
  return comparison;
}

}  // namespace itemsets
