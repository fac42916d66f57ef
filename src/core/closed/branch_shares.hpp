// A guess at how a table's closed itemsets are spread over its candidates' branches.
#pragma once

#include "core/closed/table.hpp"

namespace itemsets::closed {

// One for each candidate of an indexed table: positive, and adding up to 1. A poor guess costs an estimate
// precision, but cannot bias it.
Vector<double> branch_shares(const Table& table, Count min_support);

}  // namespace itemsets::closed
