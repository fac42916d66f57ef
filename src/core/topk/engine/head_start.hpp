#pragma once

#include "core/topk/engine/sparse_table.hpp"
#include "core/topk/task.hpp"

namespace itemsets {

// Raises the threshold before a search of dense data, where most columns matter only while it is low, and
// without them far more rows merge. The rows are the window's baskets; only the first `column_count` ranks,
// at most 64, are used.
void take_head_start(const Task& task, std::span<const SparseRow> baskets, Rank column_count);

}  // namespace itemsets
