// The top-k after a few baskets have changed, from the answer before, with no search of the whole window.
#pragma once

#include <optional>

#include "core/baskets/value.hpp"
#include "core/topk/itemset.hpp"
#include "core/topk/request.hpp"

namespace itemsets {

struct Earlier {
  // For the same scope and goal. Only its itemsets and their names are read. Utilities are in the unit of the
  // present window, rounded up.
  Answer answer;
  // The earlier window was the present one, with the segments that have gone and without those that have
  // come.
  Value gone;
  Value come;
};

// What a miner would answer. Nothing if that cannot be proved this way, or not quickly.
std::optional<Answer> amended(const Earlier& earlier, const Value& window, const Scope& scope,
                              const Goal& goal);

}  // namespace itemsets
