#pragma once

#include "core/topk/by_basket/basket_lists.hpp"

namespace itemsets {

// Offers good itemsets of the 64 baskets that gain most, found by a beam search. They are for raising the
// threshold: the time of a search falls steeply as that rises.
void offer_by_beam(const Task& task, const BasketLists& lists);

}  // namespace itemsets
