#include "core/partners/cart.hpp"

#include "core/runtime/shortlist.hpp"

namespace itemsets {
namespace {

// What the cart says for one item.
struct Votes {
  ItemId item;
  ItemId because;
  double total;
  double highest;
};

// What is known of an item, unless it has the place of its votes.
constexpr uint32_t no_votes = UINT32_MAX;
constexpr uint32_t withheld = UINT32_MAX - 1;

}  // namespace

Vector<Suggestion> rank_for_cart(const Catalogue& catalogue, const PartnersOf& partners_of,
                                 const CartRequest& request) {
  const auto sells_better = [&](ItemId one, ItemId other) {
    const Vector<Count>& supports = catalogue.supports;
    return supports[one] != supports[other] ? supports[one] > supports[other] : one < other;
  };
  Vector<ItemId> cart = find_items(catalogue.names, request.cart);
  // A fixed order makes the sums the same however the cart is written, and settles ties for `because`.
  std::ranges::sort(cart, sells_better);
  Vector<uint32_t> places(catalogue.names.size(), no_votes);
  for (const ItemId item : cart) places[item] = withheld;
  for (const ItemId item : find_items(catalogue.names, request.excluding)) places[item] = withheld;
  const ItemChoice among(catalogue.names, request.among);

  Vector<Votes> all_votes;
  for (const ItemId own : cart) {
    checkpoint();
    for (const auto& [item, score] : partners_of(own)) {
      if (places[item] == withheld || !among.has(item)) continue;
      if (places[item] == no_votes) {
        places[item] = all_votes.size();
        all_votes.push_back({item, own, 0, 0});
      }
      Votes& votes = all_votes[places[item]];
      votes.total += score;
      if (score > votes.highest) votes.because = own;
      votes.highest = std::max(votes.highest, score);
    }
  }

  const auto is_better = [&](const Suggestion& one, const Suggestion& other) {
    return one.score != other.score ? one.score > other.score : sells_better(one.item, other.item);
  };
  Shortlist<Suggestion, decltype(is_better)> best(request.k, is_better);
  for_each_step(all_votes.size(), [&](size_t at) {
    const Votes& votes = all_votes[at];
    const double worth = request.by_utility ? catalogue.usual_earnings[votes.item] : 1;
    best.offer({votes.item, votes.total * worth, votes.because});
  });
  // With their score of 0 these take the places left over, and those of partners that lose money.
  for (const ItemId item : catalogue.best_sellers) {
    checkpoint();
    const Suggestion best_seller{item, 0, std::nullopt};
    if (best.last() != nullptr && is_better(*best.last(), best_seller)) break;
    if (places[item] == no_votes && among.has(item)) best.offer(best_seller);
  }
  return best.take_best_first();
}

}  // namespace itemsets
