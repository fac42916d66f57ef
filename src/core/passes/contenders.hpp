// The itemsets that may be the next bundles, found and priced in passes.
#pragma once

#include "core/bundles/bundle_search.hpp"
#include "core/passes/frontier.hpp"
#include "core/passes/probing.hpp"

namespace itemsets::passes {

// What the search for bundles knows from the census on.
struct BundleGround {
  BundleGround(Passes& passes, const Census& census, const BundlesRequest& request);

  ClassCounts class_supports_of(Rank rank) const {
    return {&item_supports[rank * class_sizes.size()], class_sizes.size()};
  }
  // Whether it has too many items of a bundle so far. Its ranks descend.
  bool shares_too_much(std::span<const Rank> itemset) const;

  Passes& passes;
  const Census& census;
  const BundlesRequest& request;
  ItemFilter filter;
  SearchOrder order;
  SplitTest test;
  Vector<Count> class_sizes;
  Vector<Count> item_supports;  // by rank, then by class
  Prober prober;
};

// A real itemset.
struct Contender {
  Candidate candidate;
  float ceiling = 0;  // on its score, however many more lines are spent
  Utility utility = 0;
  Count support = 0;
  double expected_support = 0;
  double p_value = 0;
  Utility cap = 0;
  bool is_stale = true;  // lines of its items have been spent since it was scored
};

// Those of the itemsets that are real and wanted. They are yet to be scored.
Vector<Contender> real_ones(
    BundleGround& ground, std::span<const Vector<Rank>> itemsets,
    const std::function<bool(size_t place, Count support, double chance_share)>& is_wanted);

// Scores the stale ones, and drops those that can no longer be bundles.
void score(BundleGround& ground, Vector<Contender>& contenders);

}  // namespace itemsets::passes
