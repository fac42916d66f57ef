// A batch's lines as the passes after the census see them: those of the order's items, by rank.
#pragma once

#include "core/baskets/blocks.hpp"
#include "core/bundles/basket_shares.hpp"
#include "core/constraints/search_order.hpp"
#include "core/passes/counter.hpp"

namespace itemsets::passes {

// What an order says of the items.
struct ItemList {
  Names names;  // ascending
  Vector<Rank> ranks;
  int decimals = 0;
  // The bundles so far, in order. Each spends its lines in the baskets where none of them was spent before.
  Vector<Vector<Rank>> bundles{};

  auto fields(this auto& self) { return std::tie(self.names, self.ranks, self.decimals, self.bundles); }

  // By the batch's items, with no_rank for those not listed. `numbered` has the names, in their order.
  // Nothing for a batch that the census cannot have seen, whose fingerprint will give it away.
  std::optional<Vector<Rank>> ranks_in(const Batch& batch, const Dictionary& numbered) const;
};

struct RankedBasket {
  std::span<const Rank> ranks;  // ascending
  const Utility* utilities;
  const uint8_t* spent;
  uint32_t full_size;  // with the items that are not listed
};

// An itemset within a basket.
struct Match {
  std::span<const uint32_t> lines;  // descending
  Utility utility = 0;
  bool is_fresh = true;  // none of its lines is spent
};

// Finds which of many itemsets a basket holds.
class ItemsetTrie {
 public:
  explicit ItemsetTrie(Rank rank_count) : roots_(rank_count, 0), nodes_(1) {}

  // Its ranks descend, and it is there only once. Itemsets are numbered as they come.
  void add(std::span<const Rank> itemset);

  // Calls visit(number, match) for each.
  template <class Visit>
  void for_each_match(const RankedBasket& basket, const Visit& visit) {
    for (uint32_t line = 0; line < basket.ranks.size(); ++line)
      if (const uint32_t root = roots_[basket.ranks[line]]; root != 0) enter(root, basket, line, {}, visit);
  }

 private:
  static constexpr uint32_t no_itemset = UINT32_MAX;
  struct Node {
    uint64_t child_bits = 0;  // their ranks modulo 64, which spares most look-ups
    uint32_t itemset = no_itemset;
  };

  template <class Visit>
  void enter(uint32_t index, const RankedBasket& basket, uint32_t line, const Match& parent,
             const Visit& visit) {
    path_[parent.lines.size()] = line;
    const Match match{{path_.data(), parent.lines.size() + 1},
                      parent.utility + basket.utilities[line],
                      parent.is_fresh && basket.spent[line] == 0};
    const Node node = nodes_[index];
    if (node.itemset != no_itemset) visit(node.itemset, match);
    if (node.child_bits == 0) return;
    checkpoint();
    for (uint32_t earlier = 0; earlier < line; ++earlier) {
      const Rank rank = basket.ranks[earlier];
      if ((node.child_bits >> rank % 64 & 1) == 0) continue;
      if (const auto child = children_.find(uint64_t{index} << 32 | rank); child != children_.end())
        enter(child->second, basket, earlier, match, visit);
    }
  }

  Vector<uint32_t> roots_;  // by rank; 0 for none
  Vector<Node> nodes_;
  HashMap<uint64_t, uint32_t, WordHash> children_;
  uint32_t itemset_count_ = 0;
  Vector<uint32_t> path_;
};

// What a bundle of the list has earned.
struct BundleSums {
  Utility own_utility = 0;  // of the lines that no earlier one has
  BasketShares shares;

  auto fields(this auto& self) { return std::tie(self.own_utility, self.shares); }
};

class RankedLines {
 public:
  explicit RankedLines(const ItemList& list);

  Rank rank_count() const { return rank_count_; }
  Vector<BundleSums>& bundle_sums() { return bundle_sums_; }

  // Calls visit(basket) for each that has a listed item.
  template <class Visit>
  void for_each_basket(const Batch& batch, const Visit& visit) {
    const std::optional<Vector<Rank>> rank_of = list_.ranks_in(batch, dictionary_);
    if (!rank_of) return;
    for_each_block(batch.starts, [&](BasketStarts block) {
      load(batch, block, rank_of->data());
      for (size_t basket = 0; basket + 1 < block.size(); ++basket) {
        const uint32_t first = starts_[basket];
        if (first == starts_[basket + 1]) continue;
        const RankedBasket ranked{{&ranks_[first], starts_[basket + 1] - first},
                                  &utilities_[first],
                                  spent_.data(),
                                  block[basket + 1] - block[basket]};
        if (!bundle_sums_.empty()) spend(ranked);
        visit(ranked);
      }
    });
  }

 private:
  void load(const Batch& batch, BasketStarts block, const Rank* rank_of);
  void spend(const RankedBasket& basket);

  const ItemList& list_;
  Rank rank_count_;
  Dictionary dictionary_;
  ItemsetTrie bundles_;
  Vector<BundleSums> bundle_sums_;

  // Of one block.
  Vector<uint32_t> kept_before_;  // by line; a loop for each short basket would mostly mispredict its end
  Vector<uint32_t> starts_;
  Vector<Rank> ranks_;
  Vector<Utility> utilities_;
  Vector<uint8_t> spent_;  // these three are of one basket
  Vector<uint8_t> counted_;
  Vector<uint32_t> held_bundles_;
};

void add_by_class(Vector<Count>& counts, const Vector<Count>& others);

}  // namespace itemsets::passes
