// Choosing between the search by item and the search by basket.
#pragma once

#include "core/topk/engine/engine.hpp"

namespace itemsets {

// When the search by basket gets a turn. Tests change it, to reach that search with little data.
struct Patience {
  // The engine first gets about what the other search spends before it finds anything: a few passes over the
  // lines, and the itemsets themselves.
  int64_t steps = 100'000;
  int64_t steps_per_line = 10;
  int64_t steps_per_itemset = 1000;
  // The steps by basket, which are shorter, for each of the engine's. A few dear items often favour the
  // engine after all, but where lines are counted or many baskets lose, an engine that is stuck stays so.
  int64_t usual_odds = 16;
  int64_t long_odds = 512;
  // Baskets that fit the columns of a dense table are the engine's best case, and so are small itemsets.
  size_t least_basket_size = max_dense_columns + 1;
  uint32_t least_max_size = 8;
  // An engine that is busy with smaller itemsets has many short baskets to get through, and is not stuck.
  uint32_t least_size_charged = 16;
};
extern Patience patience;

// The engine is quick unless it meets long baskets that overlap, whose countless common subsets all have
// little support. So if it spends too long on such itemsets, the search by basket takes those of the lowest
// supports, and the engine starts again without them.
void search_in_turns(Engine& engine, Window& window, const Task& task);

}  // namespace itemsets
