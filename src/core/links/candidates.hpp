// Closed itemsets that may be worth a link.
#pragma once

#include "core/baskets/batch.hpp"
#include "core/baskets/lists.hpp"

namespace itemsets {

// What some baskets have in common is a closed itemset. A window may hold billions, so this intersects only
// baskets that look alike, in time linear in the lines. The most promising come first.
Lists candidate_links(const Batch& batch);

}  // namespace itemsets
