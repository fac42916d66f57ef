#include "core/compare/compare.hpp"

#include "pg/constraint_arguments.hpp"
#include "pg/near_misses.hpp"
#include "pg/rows.hpp"
#include "pg/slow_search.hpp"
#include "pg/top_k_arguments.hpp"

extern "C" {
#include <utils/builtins.h>
}

namespace itemsets::pg {
namespace {

// A quotient's own scale varies with its size, and a difference of two would end in digits that mean nothing.
constexpr int quotient_decimals = 2 * max_decimals;

Datum divided(Utility utility, int decimals, Count divisor) {
  const Datum whole = numeric_datum(utility, decimals);
  if (divisor == 1) return whole;
  const auto rounded = [](Datum amount) {
    return DirectFunctionCall2(numeric_round, amount, Int32GetDatum(quotient_decimals));
  };
  return rounded(DirectFunctionCall2(numeric_div, rounded(whole), numeric_datum(divisor, 0)));
}

void add_mover_figures(const Comparison& comparison, const Mover& mover, Row& row) {
  const Datum before = divided(mover.utility_before, comparison.decimals, comparison.divisor_before);
  const Datum after = divided(mover.utility_after, comparison.decimals, comparison.divisor_after);
  row.add(before)
      .add(after)
      .add(Int64GetDatum(mover.support_before))
      .add(Int64GetDatum(mover.support_after))
      .add(DirectFunctionCall2(numeric_sub, after, before))
      .add(Float8GetDatum(mover.p_value));
}

}  // namespace

SQL_FUNCTION(itemsets_compare) {
  enum Argument { before_arg, after_arg, k_arg, containing_arg = 6, per_basket_arg = 9 };
  start_rows(fcinfo);
  const ShortRequest limits = short_request(fcinfo, k_arg);
  guard_limited([&] {
    const CompareRequest request{.k = limits.k,
                                 .min_size = limits.sizes.min,
                                 .max_size = limits.sizes.max,
                                 .min_support = limits.min_support,
                                 .constraints = constraint_arguments(fcinfo, containing_arg),
                                 .per_basket = flag_argument(fcinfo, per_basket_arg)};
    Batch before = batch_argument(fcinfo, before_arg);
    Batch after = batch_argument(fcinfo, after_arg);
    warn_of_near_misses(fcinfo, {&before.item_names, &after.item_names});
    const SlowSearchNotice notice;
    const Comparison comparison = compare(std::move(before), std::move(after), request);
    const ItemTexts texts(comparison.item_names);
    const auto add_direction = [&](const char* direction, std::span<const Mover> movers) {
      add_rows(fcinfo, movers.size(), [&](size_t index, Row& row) {
        row.add(CStringGetTextDatum(direction))
            .add(Int32GetDatum(static_cast<int32>(index + 1)))
            .add(texts.array(movers[index].items));
        add_mover_figures(comparison, movers[index], row);
      });
    };
    add_direction("up", comparison.rises);
    add_direction("down", comparison.falls);
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
