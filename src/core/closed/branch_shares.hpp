// A guess at how a table's closed itemsets are spread over its candidates' branches.
#pragma once

#include "core/closed/table.hpp"

namespace itemsets::closed {

struct Branch {
  double share = 0;  // positive; those of a table add up to 1
  double cells = 0;  // of later candidates, in its rows
};

// One for each candidate of an indexed table. A poor guess costs an estimate precision, but cannot bias it.
Vector<Branch> weigh_branches(const Table& table, Count min_support);

}  // namespace itemsets::closed
