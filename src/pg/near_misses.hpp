// Warnings about items that a call names and that match nothing, where the spelling looks to be the cause.
// They run inside guard(). Given a call, they read the items from all of its text[] arguments.
#pragma once

#include "core/baskets/value.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// `known` are the item names of the call's values. If the excluded ones are gone from them already, an item
// that was excluded is reported too where a namesake is left.
void warn_of_near_misses(FunctionCallInfo fcinfo, std::initializer_list<const Names*> known);
void warn_of_near_misses(FunctionCallInfo fcinfo, const Value& value);
void warn_of_near_misses(const char* argument, std::span<const std::string> written, const Names& known);

// One that differs from what is written at most in letter case and spaces.
std::optional<std::string> near_name(const Names& known, std::string_view written);

}  // namespace itemsets::pg
