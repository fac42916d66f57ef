// The figures of one given itemset.
#pragma once

#include "core/baskets/inspector.hpp"
#include "core/bundles/chance.hpp"

namespace itemsets {

// A figure is missing where it would divide by zero.
struct Measures {
  Count support = 0;
  Utility utility = 0;
  std::optional<double> lift;
  double expected_support = 0;
  std::optional<double> affinity;
  Utility basket_utility = 0;  // of all the lines of its baskets
  std::optional<double> largest_basket_share;
};

// Indexes a batch once, since a query usually measures many itemsets.
class Measurer {
 public:
  explicit Measurer(Batch batch);

  int decimals() const { return inspector_.batch().decimals; }

  // Items are as the user wrote them. No basket holds an unknown one, or the empty set.
  Measures measure(std::span<const std::string> items);

 private:
  // The greatest that any split expects, or for a large itemset any split of one item from the rest.
  double expected_over_all_splits(std::span<const ItemId> itemset) const;
  double expected_over_single_items(std::span<const ItemId> itemset) const;
  uint32_t class_of(Count basket) const { return size_class_of(inspector_.batch().items_of(basket).size()); }

  Inspector inspector_;
  Vector<Count> class_sizes_;
};

}  // namespace itemsets
