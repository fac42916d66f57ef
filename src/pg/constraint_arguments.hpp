// Reading the arguments that limit and order an answer. All of it runs inside guard().
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "pg/datums.hpp"

namespace itemsets::pg {

// A text[] argument for which NULL is no limit, and '{}' a limit that nothing meets.
WrittenChoice choice_argument(FunctionCallInfo fcinfo, int number, const char* name);

// containing, then containing_any and excluding.
ItemConstraints constraint_arguments(FunctionCallInfo fcinfo, int first);

// The value's baskets less the excluded items, after any warnings about the items that the call names.
Batch decode_for_call(FunctionCallInfo fcinfo, const Value& value, const WrittenItems& excluding);

// The place of rank_by among the allowed words. NULL stands for the first.
size_t rank_by_argument(FunctionCallInfo fcinfo, int number, std::initializer_list<std::string_view> words);

}  // namespace itemsets::pg
