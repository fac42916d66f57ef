// Each item's best partners, stored so that a till can rank a cart from a few small records.
#pragma once

#include "core/partners/cart.hpp"
#include "core/partners/partners.hpp"
#include "core/stream/store.hpp"

namespace itemsets::stream {

// A partner further down an item's list has too low a score to change many carts.
inline constexpr uint64_t least_listed_partners = 50;

// The answer is ranked by score.
void save_partner_lists(Draft& draft, uint64_t group, const PartnersAnswer& answer);
void erase_partner_lists(Draft& draft, uint64_t group);

// What a process keeps between carts.
struct KeptCatalogue {
  uint64_t digest = 0;
  Catalogue catalogue;
};

// The items are those of the kept catalogue, which is brought up to date.
Vector<Suggestion> suggest(const Store& store, uint64_t group, KeptCatalogue& kept,
                           const CartRequest& request);

}  // namespace itemsets::stream
