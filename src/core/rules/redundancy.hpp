// Whether a part of a rule's antecedent is as confident as the whole, counted in the data.
#pragma once

#include "core/frequent/ranked_baskets.hpp"
#include "core/rules/rule.hpp"

namespace itemsets {

// By basket.
Vector<Signature> signatures_of(const RankedBaskets& baskets);

// One thread's. It remembers supports, since rules share most of their parts.
class RedundancyTest {
 public:
  RedundancyTest(const RankedBaskets& baskets, std::span<const Signature> signatures)
      : baskets_(baskets), signatures_(signatures) {}

  // The antecedent descends. Left to the caller, who knows them: the empty part, and those of the first item
  // and at most one more.
  bool is_redundant(std::span<const Rank> antecedent, Rank consequent, Fraction confidence);

 private:
  // An itemset, as a node of a tree in which each has one item more than its parent.
  using Node = uint32_t;

  Node child_of(Node parent, Rank rank);
  Count support_of(Node node, std::span<const Rank> ranks);
  Count count_baskets(std::span<const Rank> ranks);
  bool extends_to_rival(Node part, Node part_and_consequent, size_t first_free);

  const RankedBaskets& baskets_;
  std::span<const Signature> signatures_;
  HashMap<uint64_t, Node, WordHash> children_;
  Vector<Count> supports_;  // by node; 0 until counted

  // The rule in hand.
  std::span<const Rank> antecedent_;
  Fraction confidence_;
  Vector<Rank> chosen_;  // the consequent, and then a part of the antecedent
  Vector<Rank> unsigned_ranks_;
};

}  // namespace itemsets
