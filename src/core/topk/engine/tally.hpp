// The sums from which a node of the search is planned. A node is an itemset, the prefix, with the baskets
// that hold it as rows and the items that may extend it as columns.
#pragma once

#include "core/window/occurrence.hpp"

namespace itemsets {

// How many more items an itemset of the node must and may take.
struct Room {
  uint32_t least;
  uint32_t most;
};

struct NodeTally {
  Count support = 0;
  Utility utility = 0;               // of the prefix
  Utility gains = 0;                 // the same, over the rows where it is positive
  Signature common = ~Signature{0};  // tells cheaply that a dense itemset is not closed

  void add_row(Utility prefix, Count weight, Signature signature) {
    support += weight;
    utility += prefix;
    gains += std::max<Utility>(prefix, 0);
    common &= signature;
  }
};

struct ColumnTally {
  Count support = 0;
  Utility utility = 0;  // of the item alone, in the node's rows
  Utility bound = 0;    // on any itemset of the node with this item
  // No itemset of the node has more utility than the node's gains plus the effects of its further items.
  // An effect is the item's own gains, less its share of the prefix's in the rows that lack it.
  Utility effect = 0;
};

// Which of a node's columns its children see.
struct Layout {
  Vector<uint32_t> folded;   // in every row, and added to the prefix
  Vector<uint32_t> columns;  // in their new order; the child of a column sees those before it
  size_t first_child = 0;    // the columns before this are in every row, and have no child
};

}  // namespace itemsets
