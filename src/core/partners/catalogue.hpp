// What a recommendation needs to know of each item on its own.
#pragma once

#include "core/frequent/ranked_baskets.hpp"

namespace itemsets {

// An item is a place in `names`.
struct Catalogue {
  Names names;  // ascending
  Vector<Count> supports;
  // The median of the item's utilities, as a plain amount. Unlike the mean, one wholesale order or its return
  // does not move it. May be empty if nothing is ranked by utility.
  Vector<double> usual_earnings;
  Vector<ItemId> best_sellers;  // best_sellers(supports)

  auto fields(this auto& self) {
    return std::tie(self.names, self.supports, self.usual_earnings, self.best_sellers);
  }
};

// Without the usual earnings.
Catalogue catalogue_of(Names names, Vector<Count> supports);

// From the two middle utilities of an item's lines.
inline double usual_earnings_between(Utility lower, Utility upper, int decimals) {
  return static_cast<double>(lower + upper) / 2 / static_cast<double>(powers_of_ten[decimals]);
}

// For baskets that have all the items of a batch with these decimals.
Vector<double> usual_earnings_in(const RankedBaskets& baskets, int decimals);

}  // namespace itemsets
