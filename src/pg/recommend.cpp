#include "core/partners/recommender.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/call_site.hpp"
#include "pg/constraint_arguments.hpp"
#include "pg/recommend.hpp"
#include "pg/rows.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {
namespace {

// The pointer of a value that is stored out of line, or nothing. Within a query it stands for the value, and
// saves fetching that for every cart.
std::string_view toast_pointer_of(Datum datum) {
  const char* pointer = DatumGetPointer(datum);
  if (!VARATT_IS_EXTERNAL_ONDISK(pointer)) return {};
  return {pointer, VARSIZE_EXTERNAL(pointer)};
}

// What one place in a query keeps, so that many carts share the work on their value.
class KeptRecommender {
 public:
  Recommender& prepared_for(Datum baskets, const WrittenItems& excluding) {
    if (excluding != excluding_) recommender_.reset();
    const std::string_view toast_pointer = toast_pointer_of(baskets);
    if (recommender_ && !toast_pointer.empty() && toast_pointer == toast_pointer_) return *recommender_;
    const Value value(call([&] { return bytes_of(baskets); }));
    if (!recommender_ || value.fingerprint() != fingerprint_) {
      recommender_.reset();
      fingerprint_ = value.fingerprint();
      excluding_ = excluding;
      toast_pointer_.clear();
      recommender_.emplace(decode_without(value, excluding));
    }
    toast_pointer_ = toast_pointer;
    return *recommender_;
  }

  size_t held = 0;  // bytes

 private:
  std::optional<Recommender> recommender_;
  uint64_t fingerprint_ = 0;
  std::string toast_pointer_;
  WrittenItems excluding_;
};

}  // namespace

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
  auto& kept = call_site_state<KeptRecommender>(fcinfo);
  guard_limited(kept.held, [&] {
    const CartRequest request = cart_request(fcinfo, cart_arg);
    if (PG_ARGISNULL(baskets_arg)) return;
    Recommender& recommender = kept.prepared_for(PG_GETARG_DATUM(baskets_arg), request.excluding);
    add_suggestion_rows(fcinfo, recommender.catalogue().names, recommender.recommend(request));
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
