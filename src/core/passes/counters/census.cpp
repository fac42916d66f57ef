#include "core/passes/counters/census.hpp"

#include "core/bundles/chance.hpp"
#include "core/window/reach.hpp"

namespace itemsets::passes {
namespace {

constexpr size_t most_classes = 33;

auto totals_of(auto& census) {
  return std::tie(census.names, census.items, census.class_supports, census.sizes, census.decimals);
}

}  // namespace

Vector<Count> Census::supports() const {
  return items | std::views::transform(&ItemTotals::support) | std::ranges::to<Vector<Count>>();
}

Count Census::basket_count() const {
  return std::ranges::fold_left(sizes | std::views::transform(&SizeCount::baskets), Count{0}, std::plus());
}

uint64_t Census::line_count() const {
  return std::ranges::fold_left(items | std::views::transform(&ItemTotals::support), uint64_t{0},
                                std::plus());
}

Utility Census::total_utility() const {
  return std::ranges::fold_left(items | std::views::transform(&ItemTotals::utility), Utility{0}, std::plus());
}

CensusCounter::CensusCounter(Order order) : order_(order), sample_(order.sample) {
  require_fitting(order.max_size > 0);
}

void CensusCounter::add_stored(const Segment& segment, const Reading& reading) {
  Batch stored = decode(segment);
  key_ranges_.add(stored.keys);
  add(reading.admitted(reading.with_split_keys(std::move(stored), false)));
}

void CensusCounter::add(const Batch& batch) {
  if (batch.basket_count() == 0) return;
  Census part{batch.item_names, Vector<ItemTotals>(batch.item_names.size()), {}, {}, batch.decimals, {}};
  ItemTotals* __restrict items = part.items.data();
  for (size_t basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint(basket);
    const uint32_t first = batch.starts[basket];
    const uint32_t end = batch.starts[basket + 1];
    Reach reach;
    for (uint32_t line = first; line < end; ++line) reach.add(batch.utilities[line]);
    const Utility of_all = reach.of(order_.max_size);
    const Utility of_others = reach.of(order_.max_size - 1);
    for (uint32_t line = first; line < end; ++line) {
      ItemTotals& item = items[batch.items[line]];
      ++item.support;
      item.utility += batch.utilities[line];
      item.reach += std::clamp<Utility>(batch.utilities[line] + of_others, 0, of_all);
      item.basket_lines += end - first;
    }
    ++sizes_[end - first];
    if (!order_.counts_by_class) continue;
    const uint32_t size_class = size_class_of(end - first);
    if (size_class >= part.class_supports.size())
      part.class_supports.resize(size_class + 1, Vector<Count>(part.items.size(), 0));
    for (const ItemId item : batch.items_of(basket)) ++part.class_supports[size_class][item];
  }
  const Vector<uint32_t> numbers = add_totals(part);
  sample_.add(batch, numbers, decimals_);
}

void CensusCounter::count_in(int decimals) {
  if (decimals <= decimals_) return;
  for (ItemTotals& item : items_) {
    item.utility = rescaled({item.utility, decimals_}, decimals);
    item.reach = rescaled({item.reach, decimals_}, decimals);
  }
  decimals_ = decimals;
}

Vector<uint32_t> CensusCounter::add_totals(const Census& part) {
  if (part.items.empty()) return {};
  if (items_.empty()) dictionary_ = Dictionary(part.names.kind());
  require_same_kind("items", dictionary_.names().kind(), part.names.kind());
  Vector<uint32_t> numbers = dictionary_.intern_all(part.names);
  items_.resize(dictionary_.names().size());
  count_in(part.decimals);
  for_each_step(numbers.size(), [&](size_t place) {
    const ItemTotals& added = part.items[place];
    ItemTotals& item = items_[numbers[place]];
    item.support += added.support;
    item.utility += rescaled({added.utility, part.decimals}, decimals_);
    item.reach += rescaled({added.reach, part.decimals}, decimals_);
    item.basket_lines += added.basket_lines;
  });
  class_supports_.resize(std::max(class_supports_.size(), part.class_supports.size()));
  for (Vector<Count>& supports : class_supports_) supports.resize(items_.size(), 0);
  for (auto&& [supports, added] : std::views::zip(class_supports_, part.class_supports))
    for_each_step(numbers.size(), [&](size_t place) { supports[numbers[place]] += added[place]; });
  for (const auto [size, baskets] : part.sizes) sizes_[size] += baskets;
  return numbers;
}

Vector<uint32_t> CensusCounter::move_totals(Census& census) {
  Ranking ranking = rank_names(dictionary_.names());
  const auto by_place = [&]<class T>(Vector<T>& by_number) {
    Vector<T> placed(by_number.size());
    for_each_step(placed.size(), [&](size_t number) { placed[ranking.rank_of[number]] = by_number[number]; });
    by_number = Vector<T>();
    return placed;
  };
  census.names = std::move(ranking.distinct);
  census.items = by_place(items_);
  for (Vector<Count>& supports : class_supports_) census.class_supports.push_back(by_place(supports));
  for (const auto& [size, baskets] : sizes_) census.sizes.push_back({size, baskets});
  census.decimals = decimals_;
  return std::move(ranking.rank_of);
}

void CensusCounter::save(Writer& out) {
  key_ranges_.save(out);
  Census census;
  const Vector<uint32_t> places = move_totals(census);
  std::apply([&](const auto&... total) { (put(out, total), ...); }, totals_of(census));
  sample_.save(out, places);
}

void CensusCounter::merge(Reader& saved) {
  key_ranges_.merge(saved);
  Census part;
  std::apply([&](auto&... total) { (take(saved, total), ...); }, totals_of(part));
  const auto fits_items = [&](const auto& list) { return list.size() == part.names.size(); };
  require_fitting(
      fits_items(part.items) && std::ranges::all_of(part.class_supports, fits_items) &&
      part.class_supports.size() <= most_classes && part.decimals >= 0 && part.decimals <= max_decimals &&
      std::ranges::all_of(part.sizes, [](SizeCount count) { return count.size - 1 < max_lines; }) &&
      std::ranges::all_of(part.items, [](const ItemTotals& item) { return item.support > 0; }));
  const Vector<uint32_t> numbers = add_totals(part);
  sample_.merge(saved, numbers, decimals_);
}

Census CensusCounter::take_census(int least_decimals) {
  count_in(least_decimals);
  Census census;
  census.sample = sample_.take_batch(dictionary_.names(), decimals_);
  move_totals(census);
  return census;
}

}  // namespace itemsets::passes
