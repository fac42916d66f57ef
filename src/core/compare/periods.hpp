// The baskets of two periods, as one table.
#pragma once

#include "core/baskets/item_sales.hpp"
#include "core/constraints/search_order.hpp"

namespace itemsets {

template <class T>
struct BeforeAndAfter {
  T before;
  T after;

  BeforeAndAfter& operator+=(const BeforeAndAfter& other) {
    before += other.before;
    after += other.after;
    return *this;
  }
};

using Supports = BeforeAndAfter<Count>;
using Utilities = BeforeAndAfter<Utility>;

// Gives both batches the names of the items of either, and the finer of their units. They are drafts then.
void align(Batch& before, Batch& after);

// A row stands for all the baskets, of either period, that have the same items with a rank; baskets with
// fewer than two are left out. So what the periods share cancels line by line, before any search.
struct Periods {
  Periods(const Batch& before, const Batch& after, const SearchOrder& order);

  std::span<const Rank> ranks_of(size_t row) const {
    return {ranks.data() + starts[row], ranks.data() + starts[row + 1]};
  }

  Vector<uint32_t> starts{0};
  Vector<Supports> supports;  // by row
  Vector<Rank> ranks;         // ascending within a row
  Vector<Utilities> utilities;
  ItemSales sales;  // by rank
};

}  // namespace itemsets
