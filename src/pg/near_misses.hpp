// Warnings about items that a call names and that match nothing, where the spelling looks to be the cause.
// Both functions read the items from all of the call's text[] arguments, and run inside guard().
#pragma once

#include "core/baskets/value.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// `known` are the item names of the call's values. If the excluded ones are gone from them already, an item
// that was excluded is reported too where a namesake is left.
void warn_of_near_misses(FunctionCallInfo fcinfo, std::initializer_list<const Names*> known);
void warn_of_near_misses(FunctionCallInfo fcinfo, const Value& value);

}  // namespace itemsets::pg
