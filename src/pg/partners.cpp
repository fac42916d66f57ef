#include "pg/over/over.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/constraint_arguments.hpp"
#include "pg/near_misses.hpp"
#include "pg/rows.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {
namespace {

void add_partner_rows(FunctionCallInfo fcinfo, const PartnersAnswer& answer) {
  const ItemTexts texts(answer.catalogue.names);
  size_t row_count = 0;
  for (const Vector<Partner>& partners : answer.partners) row_count += partners.size();
  ItemId item = 0;
  size_t listed = 0;  // of that item's partners
  add_rows(fcinfo, row_count, [&](size_t /*index*/, Row& row) {
    for (; listed == answer.partners[item].size(); ++item) listed = 0;
    const Partner& partner = answer.partners[item][listed++];
    row.add(texts.text(item))
        .add(Int32GetDatum(static_cast<int32>(listed)))
        .add(texts.text(partner.item))
        .add(Float8GetDatum(partner.score))
        .add(Int64GetDatum(partner.support))
        .add(Float8GetDatum(partner.confidence))
        .add(Float8GetDatum(partner.lift))
        .add(numeric_datum(partner.utility, answer.decimals));
  });
}

// Calls answer(request) under the memory limit.
Datum with_partners_request(FunctionCallInfo fcinfo, const auto& answer) {
  enum Argument { k_arg = 1, min_support_arg, rank_by_arg, among_arg, excluding_arg };
  start_rows(fcinfo);
  const uint64_t k = k_argument(fcinfo, k_arg);
  const uint64_t min_support = min_support_argument(fcinfo, min_support_arg);
  guard_limited([&] {
    const size_t rank_by = rank_by_argument(fcinfo, rank_by_arg, {"score", "utility", "support", "lift"});
    answer(PartnersRequest{.k = k,
                           .min_support = min_support,
                           .rank_by = static_cast<PartnerRanking>(rank_by),
                           .among = choice_argument(fcinfo, among_arg, "among"),
                           .excluding = items_argument(fcinfo, excluding_arg, "excluding"),
                           .with_earnings = false});
  });
  PG_RETURN_VOID();
}

void add_partners_in(FunctionCallInfo fcinfo, Batch batch, const PartnersRequest& request) {
  warn_of_near_misses(fcinfo, {&batch.item_names});
  add_partner_rows(fcinfo, find_partners(std::move(batch), request));
}

}  // namespace

SQL_FUNCTION(itemsets_partners) {
  return with_partners_request(fcinfo, [&](const PartnersRequest& request) {
    add_partners_in(fcinfo, batch_argument(fcinfo, 0), request);
  });
}

SQL_FUNCTION(itemsets_partners_over) {
  return with_partners_request(fcinfo, [&](const PartnersRequest& request) {
    const auto in_memory = [&](const Value& value) { add_partners_in(fcinfo, decode(value), request); };
    const auto in_passes = [&](passes::Passes& passes) {
      const PartnersAnswer answer = partners_over(passes, request);
      warn_of_near_misses(fcinfo, {&answer.catalogue.names});
      add_partner_rows(fcinfo, answer);
    };
    answer_over(fcinfo, {in_memory, in_passes});
  });
}

}  // namespace itemsets::pg
