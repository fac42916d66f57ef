#pragma once

#include "core/window/window.hpp"

namespace itemsets {

// Whether no further item is in every basket that holds the itemset, which occurs and is not empty. The
// caller knows of `support` such baskets, and may vouch for the ranks below `first_unchecked`.
bool is_closed(const Window& window, std::span<const Rank> itemset, Count support, Rank first_unchecked = 0);

}  // namespace itemsets
