// Suggestions for one cart after another, from all the pairs of a batch.
#pragma once

#include "core/partners/cart.hpp"
#include "core/partners/pairs.hpp"

namespace itemsets {

// It stays fit for use after an exception.
class Recommender {
 public:
  explicit Recommender(const Batch& batch);

  const Catalogue& catalogue() const { return paired_.catalogue(); }
  Vector<Suggestion> recommend(const CartRequest& request);

 private:
  std::span<const ScoredPartner> partners_of(ItemId item);

  PairedBaskets paired_;
  Vector<Rank> ranks_;  // by item
  PairCounter counter_;
  Vector<ScoredPartner> latest_;
  // Lists that took long to count, for later carts. All together are no longer than the batch.
  HashMap<ItemId, Vector<ScoredPartner>> kept_;
  size_t room_;
};

}  // namespace itemsets
