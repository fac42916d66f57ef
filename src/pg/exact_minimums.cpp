#include "pg/exact_minimums.hpp"

#include "pg/datums.hpp"

extern "C" {
#include <utils/builtins.h>
#include <utils/numeric.h>
}

namespace itemsets::pg {
namespace {

bool is_below(Datum left, Datum right) { return DatumGetBool(DirectFunctionCall2(numeric_lt, left, right)); }

const char* as_written(Datum numeric) { return DatumGetCString(DirectFunctionCall1(numeric_out, numeric)); }

// How many times `step` can be added to `start` before either term passes that of any measure.
uint64_t room_for(Fraction start, Fraction step) {
  constexpr uint64_t greatest_term = uint64_t{max_lines} * max_lines;
  const auto room = [](uint64_t term, uint64_t added) {
    return added == 0 ? greatest_term : (greatest_term - term) / added;
  };
  return std::min(room(start.numerator, step.numerator), room(start.denominator, step.denominator));
}

// Follows the number's continued fraction, whose convergents lie below and above it in turn.
Fraction least_fraction_from(Datum number) {
  Fraction older{0, 1};
  Fraction newer{1, 0};
  Datum dividend = number;
  Datum divisor = numeric_datum(1, 0);
  const auto advanced = [&](uint64_t times) {
    return Fraction{older.numerator + times * newer.numerator, older.denominator + times * newer.denominator};
  };
  for (bool next_is_above = false;; next_is_above = !next_is_above) {
    const Datum quotient = DirectFunctionCall2(numeric_div_trunc, dividend, divisor);
    const uint64_t room = room_for(older, newer);
    if (is_below(numeric_datum(static_cast<int64_t>(room), 0), quotient))
      return next_is_above ? advanced(room) : newer;
    older = std::exchange(newer, advanced(DatumGetInt64(DirectFunctionCall1(numeric_int8, quotient))));
    dividend = std::exchange(divisor, DirectFunctionCall2(numeric_mod, dividend, divisor));
    if (!is_below(numeric_datum(0, 0), divisor)) return newer;
  }
}

}  // namespace

void check_share(FunctionCallInfo fcinfo, int number, const char* name) {
  if (PG_ARGISNULL(number)) return;
  const Datum share = PG_GETARG_DATUM(number);
  const bool is_above = is_below(numeric_datum(1, 0), share);
  if (is_above || is_below(share, numeric_datum(0, 0)))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s must be between 0 and 1, not %s", name, as_written(share)),
            is_above && is_below(share, numeric_datum(100, 0)) ? errhint("Write 5%% as 0.05.") : 0);
}

void check_min_utility(FunctionCallInfo fcinfo, int number) {
  if (PG_ARGISNULL(number)) return;
  const Datum utility = PG_GETARG_DATUM(number);
  if (numeric_is_nan(DatumGetNumeric(utility)))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("min_utility cannot be NaN"));
  if (is_below(utility, numeric_datum(0, 0)))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("min_utility must not be negative, but is %s", as_written(utility)),
            errhint("Only itemsets of positive utility are ranked. For the greatest losses, mine "
                    "itemsets.scale(baskets, -1); itemsets.frequent() lists itemsets of any utility."));
}

Fraction minimum_ratio(FunctionCallInfo fcinfo, int number, const char* name) {
  if (PG_ARGISNULL(number)) return {};
  const Datum ratio = PG_GETARG_DATUM(number);
  if (numeric_is_nan(DatumGetNumeric(ratio)) || is_below(ratio, numeric_datum(0, 0)))
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s must be 0 or more, not %s", name, as_written(ratio)));
  return least_fraction_from(ratio);
}

int64_t rounded_up(Datum numeric, int64_t units) {
  const Datum product = DirectFunctionCall2(numeric_mul, numeric, numeric_datum(units, 0));
  if (is_below(product, numeric_datum(1, 0))) return 1;
  if (is_below(numeric_datum(turnover_limit, 0), product)) return turnover_limit;
  return DatumGetInt64(DirectFunctionCall1(numeric_int8, DirectFunctionCall1(numeric_ceil, product)));
}

int64_t minimum_in_units(FunctionCallInfo fcinfo, int number, int64_t units) {
  return PG_ARGISNULL(number) ? 1 : call([&] { return rounded_up(PG_GETARG_DATUM(number), units); });
}

}  // namespace itemsets::pg
