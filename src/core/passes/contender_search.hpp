#pragma once

#include "core/passes/contenders.hpp"

namespace itemsets::passes {

struct Field {
  Vector<Contender> contenders;
  float cut = 0;  // no other admitted itemset scores more, now or after more lines are spent
};

// The `count` best of the admitted itemsets, given the lines that are spent.
Field best_contenders(BundleGround& ground, Admitted admitted, size_t count);

}  // namespace itemsets::passes
