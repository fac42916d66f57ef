#include <algorithm>
#include <cmath>

#include "pg/settings.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {
namespace {

// An aggregate has no defaults, so top_k_agg comes in forms that end early.
bool is_left_out(FunctionCallInfo fcinfo, int number) { return number >= PG_NARGS() || PG_ARGISNULL(number); }

}  // namespace

void require_not_negative(const char* name, int64 value) {
  if (value < 0)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s must not be negative, but is " INT64_FORMAT, name, value));
}

uint64_t count_limit_argument(FunctionCallInfo fcinfo, int number, const char* name) {
  if (PG_ARGISNULL(number)) return no_count_limit;
  require_not_negative(name, PG_GETARG_INT64(number));
  return PG_GETARG_INT64(number);
}

uint64_t k_argument(FunctionCallInfo fcinfo, int number) { return count_limit_argument(fcinfo, number, "k"); }

bool flag_argument(FunctionCallInfo fcinfo, int number) {
  return !PG_ARGISNULL(number) && PG_GETARG_BOOL(number);
}

uint64_t min_support_argument(FunctionCallInfo fcinfo, int number) {
  if (is_left_out(fcinfo, number)) return 1;
  const double baskets = PG_GETARG_FLOAT8(number);
  if (!(baskets >= 1 || baskets == 0))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("min_support is a number of baskets, and cannot be %g", baskets),
            baskets > 0 ? errhint("For a share of the baskets, use min_support_share => %g in top_k(), "
                                  "frequent() or rules().",
                                  baskets)
                        : 0);
  return static_cast<uint64_t>(std::clamp(std::ceil(baskets), 1.0, 1e18));
}

uint32_t min_size_argument(FunctionCallInfo fcinfo, int number) {
  if (is_left_out(fcinfo, number)) return 1;
  require_not_negative("min_size", PG_GETARG_INT32(number));
  return std::max(PG_GETARG_INT32(number), 1);
}

SizeRange size_arguments(FunctionCallInfo fcinfo, int first) {
  SizeRange sizes{.min = min_size_argument(fcinfo, first)};
  if (is_left_out(fcinfo, first + 1)) return sizes;
  const int32 max_size = PG_GETARG_INT32(first + 1);
  if (max_size < static_cast<int32>(sizes.min))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("max_size (%d) must be at least min_size (%u)", max_size, sizes.min),
            errhint("Give a larger max_size, or NULL for no limit."));
  sizes.max = max_size;
  return sizes;
}

ShortRequest short_request(FunctionCallInfo fcinfo, int first) {
  // Called for each line, and most often in this form.
  if (PG_NARGS() == first + 1) return {k_argument(fcinfo, first), {}, 1};
  return {k_argument(fcinfo, first), size_arguments(fcinfo, first + 1),
          min_support_argument(fcinfo, first + 3)};
}

Scope scope_of(const ShortRequest& request) {
  return {static_cast<Algorithm>(settings.algorithm), request.sizes.min, request.sizes.max, {}, {}};
}

Goal goal_of(const ShortRequest& request) { return {.k = request.k, .min_support = request.min_support}; }

}  // namespace itemsets::pg
