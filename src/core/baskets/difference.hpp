// What differs between two batches.
#pragma once

#include "core/baskets/batch.hpp"

namespace itemsets {

enum class Likeness : uint8_t { items, items_and_utilities };

// Places of baskets, ascending. One that has changed is in both lists.
struct UnlikeBaskets {
  Vector<Count> gone;
  Vector<Count> come;
};

UnlikeBaskets unlike_baskets(const Batch& before, const Batch& after, Likeness likeness);

}  // namespace itemsets
