#include "core/stream/reserves.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/baskets/edit.hpp"
#include "core/window/reach.hpp"

namespace itemsets::stream {
namespace {

Utility unit_of(const Batch& batch, int decimals) { return powers_of_ten[decimals - batch.decimals]; }

// No itemset has more utility than this in the batch, with its utilities multiplied by `factor`.
Utility most_utility(const Batch& batch, Utility factor, uint32_t max_size) {
  Vector<Utility> bounds(batch.item_names.size(), 0);
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint(basket);
    Reach reach;
    for (uint32_t line = batch.starts[basket]; line < batch.starts[basket + 1]; ++line)
      reach.add(batch.utilities[line] * factor);
    for (const ItemId item : batch.items_of(basket)) bounds[item] += reach.of(max_size);
  }
  return std::ranges::fold_left(bounds, Utility{0}, std::ranges::max);
}

// No itemset within a basket of the batch has more utility than this in any one basket of the window.
Utility most_utility_in_one(const Batch& batch, const Census& census, uint32_t max_size) {
  Utility most = 0;
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint(basket);
    Reach reach;
    for (const ItemId item : batch.items_of(basket))
      reach.add(census.peaks[census.items.find(batch.item_names[item]).value_or(0)]);
    most = std::max(most, reach.of(max_size));
  }
  return most;
}

// Adds one side of a change, or with a `sign` of -1 takes it away. `counted` is that side less any excluded
// items.
void add(Answer& answer, Inspector& side, const Batch& counted, int sign) {
  const Utility unit = sign * unit_of(side.batch(), answer.decimals);
  answer.basket_count += sign * counted.basket_count();
  answer.total_utility += sign * total_utility(counted) * unit_of(counted, answer.decimals);
  const Vector<Count> supports = item_supports(side.batch());
  Vector<uint8_t> is_there(answer.item_names.size(), 0);
  for (ItemId own = 0; own < supports.size(); ++own) {
    if (const auto item = answer.item_names.find(side.batch().item_names[own])) {
      answer.item_supports[*item] += sign * supports[own];
      is_there[*item] = 1;
    }
  }
  for (Itemset& itemset : answer.itemsets) {
    if (!std::ranges::all_of(itemset.items, [&](ItemId item) { return is_there[item] != 0; })) continue;
    for (const BasketShare& share : side.inspect(texts_of(answer.item_names, itemset.items)).baskets) {
      itemset.utility += share.utility * unit;
      itemset.support += sign;
    }
  }
}

bool earns_more(const Itemset& left, const Itemset& right) {
  if (left.utility != right.utility) return left.utility > right.utility;
  if (left.items.size() != right.items.size()) return left.items.size() < right.items.size();
  return left.items < right.items;
}

// Calls visit(items) for each subset that lacks one item, but for the empty one.
template <class Visit>
void for_each_subset(const Vector<ItemId>& items, const Visit& visit) {
  for (size_t place = 0; items.size() > 1 && place < items.size(); ++place) {
    checkpoint();
    Vector<ItemId> subset = items;
    subset.erase(subset.begin() + static_cast<ptrdiff_t>(place));
    visit(subset);
  }
}

std::map<Vector<ItemId>, size_t> places_of(const Vector<Itemset>& itemsets) {
  std::map<Vector<ItemId>, size_t> places;
  for (size_t place = 0; place < itemsets.size(); ++place) places.emplace(itemsets[place].items, place);
  return places;
}

// Otherwise a census that is amended for ever would hold every item that was ever sold.
void forget_unsold(Census& census) {
  Names sold(census.items.kind());
  for (size_t item = 0; item < census.items.size(); ++item) {
    if (census.supports[item] == 0) continue;
    census.supports[sold.size()] = census.supports[item];
    census.peaks[sold.size()] = census.peaks[item];
    sold.push_back(census.items[item]);
  }
  census.supports.resize(sold.size());
  census.peaks.resize(sold.size());
  census.items = std::move(sold);
}

Census with_changes(const Census& census, const Census& gone, const Census& come) {
  // An empty list does not know the kind of the items.
  Names all((census.items.size() > 0 ? census : come).items.kind());
  for (const Census* part : {&census, &gone, &come})
    if (part->items.size() > 0) all.append(part->items);
  Ranking ranking = rank_names(all);
  Census sum{.items = std::move(ranking.distinct), .supports = {}, .peaks = {}, .decimals = census.decimals};
  sum.supports.assign(sum.items.size(), 0);
  sum.peaks.assign(sum.items.size(), 0);
  const uint32_t* place = ranking.rank_of.data();
  for (const auto& [part, sign] : {std::pair(&census, 1), {&gone, -1}, {&come, 1}}) {
    const Utility unit = powers_of_ten[census.decimals - part->decimals];
    sum.basket_count += sign * part->basket_count;
    sum.line_count += sign * part->line_count;
    sum.utility += sign * part->utility * unit;
    for (size_t item = 0; item < part->items.size(); ++item, ++place) {
      sum.supports[*place] += sign * part->supports[item];
      sum.peaks[*place] = std::max(sum.peaks[*place], part->peaks[item] * unit);
    }
  }
  forget_unsold(sum);
  return sum;
}

}  // namespace

std::vector<std::string> texts_of(const Names& names, std::span<const ItemId> items) {
  return items | std::views::transform([&](ItemId item) { return names.text(item); }) |
         std::ranges::to<std::vector>();
}

Census census_of(const Batch& batch) {
  Vector<Utility> peaks(batch.item_names.size(), 0);
  for_each_step(batch.line_count(), [&](size_t line) {
    peaks[batch.items[line]] = std::max(peaks[batch.items[line]], batch.utilities[line]);
  });
  return {batch.item_names,   item_supports(batch), std::move(peaks), batch.basket_count(),
          batch.line_count(), total_utility(batch), batch.decimals};
}

Census amended(const Census& census, const Change& change) {
  return with_changes(census, census_of(change.gone.batch()), census_of(change.come.batch()));
}

Census with_baskets_added(const Census& census, const Batch& baskets) {
  return with_changes(census, {}, census_of(baskets));
}

void add_baskets(Answer& answer, Inspector& baskets) { add(answer, baskets, baskets.batch(), 1); }

uint64_t reserve_size(uint64_t k) {
  // A small k needs more runners-up in proportion; a large one would make each refresh slower.
  constexpr uint64_t least_runners_up = 100;
  return k > no_count_limit / 2 ? k : k + std::max(k / 2, least_runners_up);
}

void cut_to_goal(Vector<Itemset>& itemsets, const Goal& goal) {
  size_t count = std::min<uint64_t>(goal.k, itemsets.size());
  while (goal.with_ties && count > 0 && count < itemsets.size() &&
         itemsets[count].utility == itemsets[count - 1].utility)
    ++count;
  itemsets.resize(count);
}

TopKReserve amended(TopKReserve reserve, Change& change, const Scope& scope, const Census* census) {
  const Batch gone = without_items(change.gone.batch(), scope.excluding);
  const Batch come = without_items(change.come.batch(), scope.excluding);
  Answer& answer = reserve.answer;
  add(answer, change.gone, gone, -1);
  add(answer, change.come, come, 1);

  // An itemset that was left out earned too little, or was in too few baskets and may now be in enough.
  __int128 others = reserve.floor;
  if (reserve.min_support > 1)
    others = std::max(
        others, __int128{most_utility_in_one(come, *census, scope.max_size)} * (reserve.min_support - 1));
  others += most_utility(come, unit_of(come, answer.decimals), scope.max_size);
  others += most_utility(gone, -unit_of(gone, answer.decimals), scope.max_size);
  reserve.floor = static_cast<Utility>(std::min<__int128>(others, turnover_limit));
  return reserve;
}

std::optional<Answer> proven_top_k(const TopKReserve& reserve, const Question& question, Utility margin) {
  Answer answer = reserve.answer;
  const Goal goal = question.goal_for(answer.decimals, answer.basket_count);
  if (goal.k == 0 || goal.min_support < reserve.min_support) return std::nullopt;
  std::erase_if(answer.itemsets, [&](const Itemset& itemset) {
    return itemset.utility < goal.min_utility || itemset.support < goal.min_support;
  });
  std::ranges::sort(answer.itemsets, earns_more);
  cut_to_goal(answer.itemsets, goal);
  const Utility threshold =
      answer.itemsets.size() < goal.k ? goal.min_utility : answer.itemsets.back().utility;
  return reserve.floor + margin < threshold ? std::optional(std::move(answer)) : std::nullopt;
}

std::optional<EventReserve> event_reserve(Answer closed, const closed::Listing& listing, Inspector& window) {
  // Frequent itemsets are nearly all closed, unless the data is dense.
  constexpr size_t most_per_closed = 4;
  Vector<Itemset>& itemsets = closed.itemsets;
  const size_t most = most_per_closed * itemsets.size();
  const auto floor =
      static_cast<Count>(itemsets.size() < listing.k ? listing.min_support - 1 : itemsets.back().support);
  auto places = places_of(itemsets);
  for (size_t next = 0; next < itemsets.size(); ++next) {
    if (itemsets.size() + itemsets[next].items.size() > most) return std::nullopt;
    for_each_subset(Vector<ItemId>(itemsets[next].items), [&](const Vector<ItemId>& subset) {
      if (!places.emplace(subset, itemsets.size()).second) return;
      Itemset& added = itemsets.emplace_back(subset);
      for (const BasketShare& share : window.inspect(texts_of(closed.item_names, subset)).baskets) {
        added.utility += share.utility;
        ++added.support;
      }
    });
  }
  return EventReserve{std::move(closed), floor};
}

std::optional<Answer> amended(const EventReserve& reserve, Change& change, const closed::Listing& listing) {
  if (listing.k == 0) return Answer();
  Answer answer = reserve.answer;
  add(answer, change.gone, change.gone.batch(), -1);
  add(answer, change.come, change.come.batch(), 1);
  const uint64_t others =
      reserve.floor + std::ranges::fold_left(item_supports(change.come.batch()), Count{0}, std::ranges::max);

  // A superset with the same support is above the floor too, and so in the reserve.
  const auto places = places_of(answer.itemsets);
  Vector<uint8_t> is_closed(answer.itemsets.size(), 1);
  for (const Itemset& itemset : answer.itemsets) {
    for_each_subset(itemset.items, [&](const Vector<ItemId>& subset) {
      const size_t place = places.at(subset);
      if (answer.itemsets[place].support == itemset.support) is_closed[place] = 0;
    });
  }
  Vector<Itemset> events;
  for (auto [itemset, closed] : std::views::zip(answer.itemsets, is_closed))
    if (closed != 0 && itemset.support >= listing.min_support) events.push_back(std::move(itemset));
  std::ranges::sort(events, closed::comes_before);
  events.resize(std::min<uint64_t>(events.size(), listing.k));
  if (others >= (events.size() < listing.k ? listing.min_support : events.back().support))
    return std::nullopt;
  answer.itemsets = std::move(events);
  return answer;
}

}  // namespace itemsets::stream
