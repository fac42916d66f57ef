// Row enumeration: a search that chooses baskets, and takes the items that they share.
#pragma once

#include "core/topk/task.hpp"

namespace itemsets {

// Offers the itemsets whose support is at most `most_support`, which is most_support_by_basket or less.
void search_by_basket(const Task& task, Count most_support);

}  // namespace itemsets
