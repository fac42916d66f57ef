// Reading the arguments that limit which items an answer holds. All of it runs inside guard().
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "pg/datums.hpp"

namespace itemsets::pg {

// A text[] argument for which NULL is no limit, and '{}' a limit that nothing meets.
WrittenChoice choice_argument(FunctionCallInfo fcinfo, int number, const char* name);

// containing, then containing_any and excluding.
ItemConstraints constraint_arguments(FunctionCallInfo fcinfo, int first);

}  // namespace itemsets::pg
