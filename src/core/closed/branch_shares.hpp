// A guess at how a table's closed itemsets are spread over its candidates' branches.
#pragma once

#include <array>

#include "core/closed/table.hpp"

namespace itemsets::closed {

struct Branch {
  double share = 0;  // positive; those of a table add up to 1
  double cells = 0;  // of later candidates, in its rows
};

// How far to go by a model in which items occur independently, and how much to hedge against its being wrong.
struct Trust {
  double in_model;
  double in_cells;
  double part_by_support;  // high supports move the mean most
};

// Real items are correlated, so that branches differ far less than the model has it, and the first of these
// serves best. But its caution compounds at every level of a very deep tree.
inline constexpr std::array<Trust, 3> trusts{{{0.4, 1.0 / 3, 0.25}, {0.75, 0.15, 0.05}, {1, 0, 0.01}}};

// One for each candidate of an indexed table. A poor guess costs an estimate precision, but cannot bias it.
Vector<Branch> weigh_branches(const Table& table, Count min_support, const Trust& trust);

}  // namespace itemsets::closed
