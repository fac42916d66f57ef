#include "core/partners/recommender.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// An item with fewer baskets is counted about as quickly as its list is read.
constexpr Count support_worth_keeping = 64;
// Kept lists leave room to work in: one may take a quarter of what is spare.
constexpr size_t spare_memory_parts = 4;

}  // namespace

Recommender::Recommender(const Batch& batch)
    : paired_(batch, true), ranks_(batch.item_names.size()), room_(batch.line_count()) {
  for (Rank rank = 0; rank < ranks_.size(); ++rank) ranks_[catalogue().best_sellers[rank]] = rank;
}

Vector<Suggestion> Recommender::recommend(const CartRequest& request) {
  return rank_for_cart(catalogue(), [this](ItemId item) { return partners_of(item); }, request);
}

std::span<const ScoredPartner> Recommender::partners_of(ItemId item) {
  if (const auto found = kept_.find(item); found != kept_.end()) return found->second;
  const Rank rank = ranks_[item];
  latest_.clear();
  counter_.for_each_partner(paired_.baskets(), rank, [&](Rank partner, const PairSums& sums) {
    if (sums.support > 0)
      latest_.push_back({catalogue().best_sellers[partner], paired_.score_of(rank, partner, sums)});
  });
  const bool fits =
      latest_.size() <= room_ && std::span(latest_).size_bytes() < spare_bytes() / spare_memory_parts;
  if (fits && catalogue().supports[item] >= support_worth_keeping) {
    kept_.emplace(item, latest_);
    room_ -= latest_.size();
  }
  return latest_;
}

}  // namespace itemsets
