// Minimums that are given as numerics, in integers that admit just the same. Backend code, except where
// noted.
#pragma once

#include "core/rules/fraction.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// Refuses an argument that is not NULL or between 0 and 1.
void check_share(FunctionCallInfo fcinfo, int number, const char* name);

// Refuses one that is negative or NaN.
void check_min_utility(FunctionCallInfo fcinfo, int number);

// A fraction that a confidence or lift reaches just if it reaches the argument, however many digits that has.
// NULL stands for 0.
Fraction minimum_ratio(FunctionCallInfo fcinfo, int number, const char* name);

// The least positive integer that is at least the numeric times `units`, or turnover_limit.
int64_t rounded_up(Datum numeric, int64_t units);

// The same for an argument, inside guard(). NULL gives 1.
int64_t minimum_in_units(FunctionCallInfo fcinfo, int number, int64_t units);

}  // namespace itemsets::pg
