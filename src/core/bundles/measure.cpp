#include "core/bundles/measure.hpp"

#include <cmath>
#include <numeric>

#include "core/bundles/basket_shares.hpp"
#include "core/constraints/item_constraints.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// For each of some itemsets, its baskets by size class.
class ClassSupports {
 public:
  ClassSupports(size_t itemset_count, size_t class_count)
      : class_count_(class_count), supports_(itemset_count * class_count, 0) {}

  std::span<Count> operator[](size_t itemset) { return {&supports_[itemset * class_count_], class_count_}; }

  void add(size_t from, size_t to) {
    std::ranges::transform((*this)[from], (*this)[to], (*this)[to].begin(), std::plus());
  }

 private:
  size_t class_count_;
  Vector<Count> supports_;
};

}  // namespace

Measurer::Measurer(Batch batch)
    : inspector_(std::move(batch)), class_sizes_(baskets_by_class(inspector_.batch())) {}

double Measurer::expected_over_all_splits(std::span<const ItemId> itemset) const {
  // A subset is a word with a bit for each item.
  using Subset = uint16_t;
  static_assert(std::numeric_limits<Subset>::digits >= max_split_size);
  const ItemSales& sales = inspector_.sales();
  Vector<Subset> held(inspector_.batch().basket_count(), 0);
  for (size_t place = 0; place < itemset.size(); ++place) {
    checkpoint();
    for (const Sale& sale : sales[itemset[place]]) held[sale.basket] |= 1U << place;
  }

  // Each basket is counted under the subset that it holds, and then under all the subsets of that.
  const size_t all = (size_t{1} << itemset.size()) - 1;
  ClassSupports supports(all + 1, class_sizes_.size());
  for (const ItemId item : itemset) {
    checkpoint();
    for (const Sale& sale : sales[item])
      ++supports[std::exchange(held[sale.basket], 0)][class_of(sale.basket)];
  }
  for (size_t bit = 1; bit <= all; bit *= 2) {
    checkpoint();
    for (size_t subset = bit; subset <= all; subset = (subset + 1) | bit) supports.add(subset, subset ^ bit);
  }

  double expected = 0;
  for (size_t part = 1; part <= all / 2; ++part)
    expected = std::max(expected, overlap_of(supports[part], supports[all ^ part], class_sizes_).expected);
  return expected;
}

double Measurer::expected_over_single_items(std::span<const ItemId> itemset) const {
  struct Holding {
    uint32_t count;
    uint32_t places;  // of its items, combined by xor: this tells which is missing, if only one is
  };
  const size_t size = itemset.size();
  Vector<Holding> holdings(inspector_.batch().basket_count(), {0, 0});
  ClassSupports alone(size, class_sizes_.size());
  uint32_t all_places = 0;
  for (uint32_t place = 0; place < size; ++place) {
    checkpoint();
    all_places ^= place;
    for (const Sale& sale : inspector_.sales()[itemset[place]]) {
      ++holdings[sale.basket].count;
      holdings[sale.basket].places ^= place;
      ++alone[place][class_of(sale.basket)];
    }
  }

  // The last entry is for the baskets that lack nothing.
  ClassSupports without(size + 1, class_sizes_.size());
  for_each_step(holdings.size(), [&](size_t basket) {
    const auto [count, places] = holdings[basket];
    if (count + 1 >= size) ++without[count == size ? size : places ^ all_places][class_of(basket)];
  });

  double expected = 0;
  for (size_t place = 0; place < size; ++place) {
    without.add(size, place);
    expected = std::max(expected, overlap_of(alone[place], without[place], class_sizes_).expected);
  }
  return expected;
}

Measures Measurer::measure(std::span<const std::string> items) {
  const Batch& batch = inspector_.batch();
  const Inspection inspection = inspector_.inspect(items);
  const Vector<ItemId> itemset = find_items(batch.item_names, {items.begin(), items.end()});
  if (itemset.empty() || itemset.size() < inspection.items.size()) return {};

  Measures measures;
  measures.support = inspection.baskets.size();
  BasketShares shares;
  for (const auto [basket, utility] : inspection.baskets) {
    checkpoint();
    measures.utility += utility;
    shares.add(utility);
    measures.basket_utility += std::reduce(batch.utilities.begin() + batch.starts[basket],
                                           batch.utilities.begin() + batch.starts[basket + 1]);
  }
  measures.largest_basket_share = shares.largest();

  const auto support_of = [&](ItemId item) { return static_cast<double>(inspector_.sales()[item].size()); };
  double lift = measures.support / support_of(itemset[0]);
  for (const ItemId item : std::span(itemset).subspan(1)) lift *= batch.basket_count() / support_of(item);
  if (std::isfinite(lift)) measures.lift = lift;

  // One item has no split, and so an affinity of 1, like its lift.
  measures.expected_support = itemset.size() == 1                ? measures.support
                              : itemset.size() <= max_split_size ? expected_over_all_splits(itemset)
                                                                 : expected_over_single_items(itemset);
  if (measures.expected_support > 0) measures.affinity = measures.support / measures.expected_support;
  return measures;
}

}  // namespace itemsets
