// Ranking suggestions for a cart, from lists of its items' partners.
#pragma once

#include <functional>

#include "core/constraints/item_constraints.hpp"
#include "core/partners/catalogue.hpp"

namespace itemsets {

// The defaults are those of SQL.
struct CartRequest {
  WrittenItems cart{};
  uint64_t k = 5;
  bool by_utility = false;
  WrittenChoice among{};
  WrittenItems excluding{};
};

struct ScoredPartner {
  ItemId item;
  double score;  // not weighed by earnings

  auto fields(this auto& self) { return std::tie(self.item, self.score); }
};

// All of an item's partners or its best ones, in any order. The list must last until the next call.
using PartnersOf = std::function<std::span<const ScoredPartner>(ItemId)>;

struct Suggestion {
  ItemId item;
  double score;
  std::optional<ItemId> because;

  bool operator==(const Suggestion&) const = default;
};

// In rank order. Here `excluding` only withholds items.
Vector<Suggestion> rank_for_cart(const Catalogue& catalogue, const PartnersOf& partners_of,
                                 const CartRequest& request);

}  // namespace itemsets
