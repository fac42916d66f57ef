// Which itemsets become links.
#pragma once

#include "core/baskets/linked.hpp"

namespace itemsets {

// The bytes that a link saves before anything is packed: its items, less its own number, in each basket that
// uses it, less its entry.
int64_t link_saving(size_t link, size_t size, size_t uses, size_t item_count);

// Greedy: the candidate that saves most on the lines that have no link yet, while any saves something. The
// work is linear in the lines, and the later candidates go unseen if it runs out.
Links choose_links(const Batch& batch, const Lists& candidates);

}  // namespace itemsets
