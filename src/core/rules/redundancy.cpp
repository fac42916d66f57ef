#include "core/rules/redundancy.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// About 25 MB a thread. Past that they are forgotten, which only costs counting them again.
constexpr size_t most_remembered = 1 << 19;

}  // namespace

Vector<Signature> signatures_of(const RankedBaskets& baskets) {
  Vector<Signature> signatures(baskets.basket_count(), 0);
  for (Rank rank = 0; rank < std::min(signature_ranks, baskets.item_count()); ++rank) {
    const std::span<const Sale> sales = baskets.sales_of(rank);
    for_each_step(sales.size(), [&](size_t at) { signatures[sales[at].basket] |= Signature{1} << rank; });
  }
  return signatures;
}

bool RedundancyTest::is_redundant(std::span<const Rank> antecedent, Rank consequent, Fraction confidence) {
  constexpr Node empty = 0;
  if (supports_.empty() || supports_.size() > most_remembered) {
    children_.clear();
    supports_.assign(1, 0);
  }
  antecedent_ = antecedent;
  confidence_ = confidence;
  chosen_.assign(1, consequent);
  return extends_to_rival(empty, child_of(empty, consequent), 0);
}

bool RedundancyTest::extends_to_rival(Node part, Node part_and_consequent, size_t first_free) {
  const size_t size = chosen_.size();  // of the part, with one more item
  if (size == antecedent_.size()) return false;
  // Better sellers first: their supports are the likeliest to be known.
  for (size_t place = antecedent_.size(); place-- > first_free;) {
    checkpoint();
    chosen_.resize(size);
    chosen_.push_back(antecedent_[place]);
    const bool is_left_to_caller = size <= 2 && chosen_[1] == antecedent_[0];
    if (is_left_to_caller && antecedent_.size() <= 3) continue;
    const Node larger = child_of(part, antecedent_[place]);
    const Node rule = child_of(part_and_consequent, antecedent_[place]);
    if (!is_left_to_caller &&
        Fraction{support_of(rule, chosen_), support_of(larger, std::span(chosen_).subspan(1))} >= confidence_)
      return true;
    if (extends_to_rival(larger, rule, place + 1)) return true;
  }
  return false;
}

RedundancyTest::Node RedundancyTest::child_of(Node parent, Rank rank) {
  const auto [entry, is_new] = children_.try_emplace(uint64_t{parent} << 32 | rank, supports_.size());
  if (is_new) supports_.push_back(0);
  return entry->second;
}

Count RedundancyTest::support_of(Node node, std::span<const Rank> ranks) {
  if (ranks.size() == 1) return baskets_.support_of(ranks[0]);
  if (supports_[node] == 0) supports_[node] = count_baskets(ranks);
  return supports_[node];
}

Count RedundancyTest::count_baskets(std::span<const Rank> ranks) {
  const Rank rarest = std::ranges::min(ranks, {}, [&](Rank rank) { return baskets_.support_of(rank); });
  const Signature signature = signature_of(ranks);
  unsigned_ranks_.clear();
  for (const Rank rank : ranks)
    if (rank >= signature_ranks && rank != rarest) unsigned_ranks_.push_back(rank);
  const std::span<const Sale> sales = baskets_.sales_of(rarest);
  Count count = 0;
  for_each_step(sales.size(), [&](size_t at) {
    const Count basket = sales[at].basket;
    const auto is_held = [&](Rank rank) {
      return std::ranges::binary_search(baskets_.ranks_in(basket), rank);
    };
    count += (signatures_[basket] & signature) == signature && std::ranges::all_of(unsigned_ranks_, is_held);
  });
  return count;
}

}  // namespace itemsets
