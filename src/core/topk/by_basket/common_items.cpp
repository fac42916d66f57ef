#include "core/topk/by_basket/common_items.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// The cell of an item that a basket lacks.
constexpr Utility absent = std::numeric_limits<Utility>::min();

Utility gain_of(const Option& option) { return std::max<Utility>(option.utility, 0); }

Utility gain_of(std::span<const Option> options) {
  Utility gain = 0;
  for (const Option& option : options) gain += gain_of(option);
  return gain;
}

}  // namespace

void CommonItems::offer(std::span<const uint32_t> baskets, bool only_whole) {
  intersect(baskets);
  const Utility threshold = task_.board.threshold();
  const Utility gain = gain_of(common_);
  if (gain < threshold) return;
  Options items(common_.size());
  for (uint32_t column = 0; column < items.size(); ++column)
    items[column] = {column, common_[column].utility};
  charge_losses(std::move(items), baskets.size(), find_rivals(baskets, only_whole ? gain : threshold), 0);
}

void CommonItems::intersect(std::span<const uint32_t> baskets) {
  common_.clear();
  for (const Rank rank : lists_[baskets[0]].ranks) common_.push_back({rank, 0});
  for (const uint32_t number : baskets) {
    const BasketLists::Basket& basket = lists_[number];
    meter_.spend(basket.ranks.size());
    size_t kept = 0;
    for (size_t at = 0, line = 0; at < common_.size() && line < basket.ranks.size();) {
      const Option item = common_[at];
      const Rank rank = basket.ranks[line];
      if (item.item == rank) common_[kept++] = {rank, item.utility + basket.utilities[line]};
      at += item.item <= rank ? 1 : 0;
      line += rank <= item.item ? 1 : 0;
    }
    common_.resize(kept);
  }
}

Vector<CommonItems::Rival> CommonItems::find_rivals(std::span<const uint32_t> baskets, Utility threshold) {
  // An itemset that places cannot do without all of the rarest items, so their lists have every rival.
  Vector<uint32_t> numbers;
  Utility gain = gain_of(common_);
  for (auto item = common_.rbegin(); gain >= threshold; gain -= gain_of(*item++))
    if (item->utility > 0) numbers.append_range(lists_.numbers_of(item->item));
  is_seen_.resize(lists_.size(), 0);
  for (const uint32_t number : baskets) is_seen_[number] = 1;
  std::erase_if(numbers, [&](uint32_t number) { return std::exchange(is_seen_[number], 1) != 0; });
  for (const uint32_t number : baskets) is_seen_[number] = 0;
  for (const uint32_t number : numbers) is_seen_[number] = 0;

  gains_.resize(lists_.item_count(), 0);
  for (const Option& item : common_) gains_[item.item] = gain_of(item);
  std::erase_if(numbers, [&](uint32_t number) {
    checkpoint();
    meter_.spend(lists_[number].ranks.size());
    Utility held = 0;
    for (const Rank rank : lists_[number].ranks) held += gains_[rank];
    return held < threshold;
  });
  for (const Option& item : common_) gains_[item.item] = 0;

  Vector<Rival> rivals;
  Utility* cell = make_room(cells_, numbers.size() * common_.size());
  for (const uint32_t number : numbers) {
    checkpoint();
    const BasketLists::Basket& basket = lists_[number];
    rivals.push_back({cell, basket.gain > 0});
    size_t line = 0;
    for (const Option& item : common_) {
      while (line + 1 < basket.ranks.size() && basket.ranks[line] < item.item) ++line;
      *cell++ = basket.ranks[line] == item.item ? basket.utilities[line] : absent;
    }
  }
  return rivals;
}

void CommonItems::keep_close_rivals(Vector<Rival>& rivals, Utility base_utility, const Options& items) const {
  meter_.spend((rivals.size() + 1) * items.size());
  std::erase_if(rivals, [&](const Rival& rival) {
    checkpoint();
    Utility held = base_utility;
    for (const Option& item : items) held += rival.cells[item.item] != absent ? gain_of(item) : 0;
    return held < task_.board.threshold();
  });
}

// Splits the itemsets by the losing baskets that hold them. Each part is one closed itemset and subsets.
void CommonItems::charge_losses(Options items, Count support, Vector<Rival> rivals, size_t depth) {
  check_depth(depth);
  const auto others = std::ranges::partition(rivals, [&](const Rival& rival) {
    return std::ranges::none_of(items, [&](const Option& item) { return rival.cells[item.item] == absent; });
  });
  for (const Rival& rival : std::span(rivals.begin(), others.begin())) {
    if (rival.is_barred || ++support > most_support_) return;
    for (Option& item : items) item.utility += rival.cells[item.item];
  }
  rivals.erase(rivals.begin(), others.begin());
  if (gain_of(items) < task_.board.threshold()) return;
  keep_close_rivals(rivals, 0, items);
  if (support >= task_.goal.min_support) offer_subsets(items, support, rivals);

  for (Rival& rival : rivals) {
    if (rival.is_barred) continue;
    Options held = items;
    std::erase_if(held, [&](const Option& item) { return rival.cells[item.item] == absent; });
    if (gain_of(held) >= task_.board.threshold()) charge_losses(std::move(held), support, rivals, depth + 1);
    rival.is_barred = true;
  }
}

void CommonItems::offer_subsets(const Options& items, Count support, const Vector<Rival>& rivals) {
  Family family{.base = {}, .support = support, .options = {}};
  for (const Option& item : items) {
    if (task_.goal.closed || std::ranges::binary_search(task_.required, common_[item.item].item)) {
      family.base.push_back(item.item);
      family.base_utility += item.utility;
    } else {
      family.options.push_back(item);
    }
  }
  std::ranges::sort(family.options, std::greater(), &Option::utility);
  avoid_rivals(std::move(family), rivals, 0);
}

// Also sets how many options the family takes.
bool CommonItems::may_place(Family& family) const {
  const size_t size = family.base.size();
  if (size > task_.max_size || size + family.options.size() < task_.min_size) return false;
  family.min_options = task_.min_size - std::min<size_t>(task_.min_size, size);
  family.max_options = std::min(task_.max_size - size, family.options.size());
  return task_.board.may_place(family.best_score());
}

// Offers the members that no rival holds. They are split by the first item that they have and one rival
// lacks.
void CommonItems::avoid_rivals(Family family, Vector<Rival> rivals, size_t depth) {
  check_depth(depth);
  if (!may_place(family)) return;
  std::erase_if(rivals, [&](const Rival& rival) {
    return std::ranges::any_of(family.base, [&](uint32_t column) { return rival.cells[column] == absent; });
  });
  keep_close_rivals(rivals, family.base_utility, family.options);
  if (rivals.empty()) {
    for (ItemId& item : family.base) item = common_[item].item;
    for (Option& option : family.options) option.item = common_[option.item].item;
    return task_.board.offer(std::move(family));
  }
  const auto lacks = [](const Rival& rival) {
    return [&rival](const Option& option) { return rival.cells[option.item] == absent; };
  };
  const Rival closest = std::ranges::min(
      rivals, {}, [&](const Rival& rival) { return std::ranges::count_if(family.options, lacks(rival)); });
  while (may_place(family)) {
    const auto lacked = std::ranges::find_if(family.options, lacks(closest));
    if (lacked == family.options.end()) return;
    const Option taken = *lacked;
    family.options.erase(lacked);
    Family with = family;
    with.base.push_back(taken.item);
    with.base_utility += taken.utility;
    avoid_rivals(std::move(with), rivals, depth + 1);
  }
}

}  // namespace itemsets
