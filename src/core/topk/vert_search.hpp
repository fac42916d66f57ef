// Vert_top-k, from Dawar, Sharma and Goyal, "Mining top-k high-utility itemsets from a data stream under
// sliding window model" (2017). Its DS and Naive variants differ only in whether the window keeps its order
// of items.
#pragma once

#include "core/topk/task.hpp"

namespace itemsets {

// `previous` is the answer for the last window, if any; it gives the threshold to start from.
void vert_search(const Task& task, const Answer& previous);

}  // namespace itemsets
