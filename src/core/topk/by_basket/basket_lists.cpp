#include "core/topk/by_basket/basket_lists.hpp"

#include "core/runtime/threads.hpp"
#include "core/window/reach.hpp"

namespace itemsets {

BasketLists::BasketLists(const Task& task, Count most_support) {
  collect(task);
  choose_unit();
  drop_hopeless(task.window.sums().size(), most_support, task.board.threshold());
  std::ranges::sort(baskets_, [](const Basket& left, const Basket& right) {
    checkpoint();
    return left.gain > right.gain;
  });
  list(task.window.sums().size());
}

template <class Visit>
void BasketLists::for_each_line(const Visit& visit) const {
  for (const Basket& basket : baskets_) {
    checkpoint();
    if (basket.gain == 0) continue;
    for (size_t line = 0; line < basket.ranks.size(); ++line)
      visit(basket.ranks[line], basket.utilities[line]);
  }
}

void BasketLists::collect(const Task& task) {
  baskets_.reserve(task.window.basket_count());
  for (const auto& batch : task.window.batches()) {
    for (size_t basket = 0; basket < batch->basket_count(); ++basket) {
      checkpoint();
      const uint32_t first = batch->starts[basket];
      const std::span ranks(batch->ranks.data() + first, batch->starts[basket + 1] - first);
      if (ranks.size() < task.min_size || !std::ranges::includes(ranks, task.required)) continue;
      const Utility* utilities = batch->utilities.data() + first;
      Reach reach;
      for (const Utility utility : std::span(utilities, ranks.size())) reach.add(utility);
      baskets_.push_back({ranks, utilities, reach.gains()});
    }
  }
}

// The utility that most lines have, found by Boyer and Moore's vote.
void BasketLists::choose_unit() {
  Utility leader = 0;
  int64_t lead = 0;
  for_each_line([&](Rank /*rank*/, Utility utility) {
    leader = lead == 0 ? utility : leader;
    lead += utility == leader ? 1 : -1;
  });
  int64_t lines = 0;
  int64_t equal = 0;
  int64_t less = 0;
  for_each_line([&](Rank /*rank*/, Utility utility) {
    ++lines;
    equal += utility == leader ? 1 : 0;
    less += utility < leader ? 1 : 0;
  });
  // Each line below the unit loosens the bounds.
  constexpr int64_t lines_per_lesser_line = 16;
  if (leader > 0 && 2 * equal > lines && less * lines_per_lesser_line <= lines &&
      leader <= turnover_limit / most_support_by_basket / lines)
    unit_ = leader;
}

void BasketLists::drop_hopeless(size_t item_count, Count most_support, Utility threshold) {
  Vector<ItemGain> items(item_count);
  for_each_line([&](Rank rank, Utility utility) { items[rank].add(excess_of(utility)); });
  Vector<Utility> gains(item_count);
  std::ranges::transform(items, gains.begin(),
                         [&](const ItemGain& item) { return gain_in(most_support, item); });
  std::erase_if(baskets_, [&](const Basket& basket) {
    checkpoint();
    Utility bound = 0;
    for (const Rank rank : basket.ranks) bound += gains[rank];
    return bound < threshold;
  });
}

void BasketLists::list(size_t item_count) {
  // One place ahead, so that filling each list leaves the next one's start behind.
  starts_.assign(item_count + 2, 0);
  for (const Basket& basket : baskets_) {
    checkpoint();
    for (const Rank rank : basket.ranks) ++starts_[rank + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  numbers_.resize(starts_.back());
  utilities_.resize(starts_.back());
  for (uint32_t number = 0; number < size(); ++number) {
    checkpoint();
    const Basket& basket = baskets_[number];
    for (size_t line = 0; line < basket.ranks.size(); ++line) {
      const size_t place = starts_[basket.ranks[line] + 1]++;
      numbers_[place] = number;
      utilities_[place] = basket.utilities[line];
    }
  }
}

}  // namespace itemsets
