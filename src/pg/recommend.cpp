#include "core/partners/recommender.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/call_site.hpp"
#include "pg/constraint_arguments.hpp"
#include "pg/kept_index.hpp"
#include "pg/recommend.hpp"
#include "pg/rows.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {

CartRequest cart_request(FunctionCallInfo fcinfo, int first) {
  return {.cart = non_null_items(fcinfo, first),
          .k = call([&] { return k_argument(fcinfo, first + 1); }),
          .by_utility = rank_by_argument(fcinfo, first + 2, {"score", "utility"}) == 1,
          .among = choice_argument(fcinfo, first + 3, "among"),
          .excluding = items_argument(fcinfo, first + 4, "excluding")};
}

void add_suggestion_rows(FunctionCallInfo fcinfo, const Names& names,
                         std::span<const Suggestion> suggestions) {
  add_rows(fcinfo, suggestions.size(), [&](size_t index, Row& row) {
    const auto& [item, score, because] = suggestions[index];
    row.add(Int32GetDatum(static_cast<int32>(index + 1)))
        .add(name_datum(names, item))
        .add(Float8GetDatum(score))
        .add(because ? name_datum(names, *because) : 0, !because);
  });
}

SQL_FUNCTION(itemsets_recommend) {
  enum Argument { baskets_arg, cart_arg };
  start_rows(fcinfo);
  auto& kept = call_site_state<KeptIndex<Recommender>>(fcinfo);
  guard_limited(kept.held, [&] {
    const CartRequest request = cart_request(fcinfo, cart_arg);
    if (PG_ARGISNULL(baskets_arg)) return;
    Recommender& recommender = kept.index_of(fcinfo, request.excluding);
    add_suggestion_rows(fcinfo, recommender.catalogue().names, recommender.recommend(request));
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
