#include "core/bundles/measure.hpp"

#include "pg/call_site.hpp"
#include "pg/kept_index.hpp"
#include "pg/rows.hpp"

namespace itemsets::pg {

SQL_FUNCTION(itemsets_measure) {
  enum Argument { baskets_arg, items_arg };
  auto& kept = call_site_state<KeptIndex<Measurer>>(fcinfo);
  return guard_limited(kept.held, [&] {
    Measurer& measurer = kept.index_of(fcinfo);
    const Measures measures = measurer.measure(items_argument(fcinfo, items_arg, "items"));
    return call([&] {
      Row row;
      row.add(Int64GetDatum(measures.support))
          .add(numeric_datum(measures.utility, measurer.decimals()))
          .add(Float8GetDatum(measures.lift.value_or(0)), !measures.lift)
          .add(Float8GetDatum(measures.expected_support))
          .add(Float8GetDatum(measures.affinity.value_or(0)), !measures.affinity)
          .add(numeric_datum(measures.basket_utility, measurer.decimals()))
          .add(Float8GetDatum(measures.largest_basket_share.value_or(0)), !measures.largest_basket_share);
      return composite_datum(fcinfo, row);
    });
  });
}

}  // namespace itemsets::pg
