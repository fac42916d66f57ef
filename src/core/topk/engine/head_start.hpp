#pragma once

#include "core/topk/task.hpp"

namespace itemsets {

// Raises the threshold before a search of dense data, where most columns matter only while it is low, and
// without them far more rows merge. Only the first `column_count` ranks, at most 64, are used. The window's
// baskets have been signed.
void take_head_start(const Task& task, Rank column_count);

}  // namespace itemsets
