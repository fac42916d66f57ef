#include "pg/constraint_arguments.hpp"

namespace itemsets::pg {

WrittenChoice choice_argument(FunctionCallInfo fcinfo, int number, const char* name) {
  if (PG_ARGISNULL(number)) return std::nullopt;
  return items_argument(fcinfo, number, name);
}

ItemConstraints constraint_arguments(FunctionCallInfo fcinfo, int first) {
  return {items_argument(fcinfo, first, "containing"), choice_argument(fcinfo, first + 1, "containing_any"),
          items_argument(fcinfo, first + 2, "excluding")};
}

}  // namespace itemsets::pg
