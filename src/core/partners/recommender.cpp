#include "core/partners/recommender.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// An item with fewer baskets is counted about as quickly as its list is read.
constexpr Count support_worth_keeping = 64;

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
  const std::span<const Rank> partners = counter_.count(paired_.baskets(), rank);
  ScoredPartner* scored = make_room(latest_, partners.size());
  for_each_step(partners.size(), [&](size_t at) {
    scored[at] = {catalogue().best_sellers[partners[at]],
                  paired_.score_of(rank, partners[at], counter_.sums_with(partners[at]))};
  });
  const bool fits = partners.size() <= room_ && 2 * std::span(latest_).size_bytes() < spare_bytes() / 2;
  if (fits && catalogue().supports[item] >= support_worth_keeping) {
    kept_.emplace(item, latest_);
    room_ -= partners.size();
  }
  return latest_;
}

}  // namespace itemsets
