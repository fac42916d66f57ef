#include "core/rules/rules.hpp"

#include "pg/constraint_arguments.hpp"
#include "pg/exact_minimums.hpp"
#include "pg/rows.hpp"
#include "pg/slow_search.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {
namespace {

uint32_t rule_size_argument(FunctionCallInfo fcinfo, int number) {
  if (PG_ARGISNULL(number)) return no_size_limit;
  if (PG_GETARG_INT32(number) < 2)
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("max_size must be at least 2, but is %d", PG_GETARG_INT32(number)),
            errhint("It counts the consequent."));
  return PG_GETARG_INT32(number);
}

void add_rule_rows(FunctionCallInfo fcinfo, const Batch& batch, std::span<const Rule> rules) {
  const ItemTexts texts(batch.item_names);
  const Count baskets = batch.basket_count();
  add_rows(fcinfo, rules.size(), [&](size_t index, Row& row) {
    const Rule& rule = rules[index];
    const std::optional<double> conviction = rule.conviction(baskets);
    row.add(Int32GetDatum(static_cast<int32>(index + 1)))
        .add(texts.array(rule.antecedent()))
        .add(texts.text(rule.consequent))
        .add(Int64GetDatum(rule.support))
        .add(Float8GetDatum(static_cast<double>(rule.support) / baskets))
        .add(Float8GetDatum(rule.confidence().value()))
        .add(Float8GetDatum(rule.lift(baskets).value()))
        .add(Float8GetDatum(rule.leverage(baskets)))
        .add(Float8GetDatum(conviction.value_or(0)), !conviction)
        .add(numeric_datum(rule.utility, batch.decimals))
        .add(numeric_datum(rule.consequent_utility, batch.decimals));
  });
}

}  // namespace

SQL_FUNCTION(itemsets_rules) {
  enum Argument {
    baskets_arg,
    k_arg,
    min_support_arg,
    min_support_share_arg,
    min_confidence_arg,
    min_lift_arg,
    max_size_arg,
    antecedent_any_arg,
    consequent_any_arg,
    excluding_arg,
    rank_by_arg,
    per_consequent_arg,
    redundant_arg,
  };
  start_rows(fcinfo);
  check_share(fcinfo, min_support_share_arg, "min_support_share");
  check_share(fcinfo, min_confidence_arg, "min_confidence");
  guard_limited([&] {
    const SlowSearchNotice notice;
    RulesRequest request{.antecedent_any = choice_argument(fcinfo, antecedent_any_arg, "antecedent_any"),
                         .consequent_any = choice_argument(fcinfo, consequent_any_arg, "consequent_any"),
                         .rank_by = static_cast<RuleRanking>(rank_by_argument(
                             fcinfo, rank_by_arg, {"utility", "support", "confidence", "lift"})),
                         .with_redundant = flag_argument(fcinfo, redundant_arg)};
    call([&] {
      request.k = k_argument(fcinfo, k_arg);
      request.min_support = min_support_argument(fcinfo, min_support_arg);
      request.min_confidence = minimum_ratio(fcinfo, min_confidence_arg, "min_confidence");
      request.min_lift = minimum_ratio(fcinfo, min_lift_arg, "min_lift");
      request.max_size = rule_size_argument(fcinfo, max_size_arg);
      request.per_consequent = count_limit_argument(fcinfo, per_consequent_arg, "per_consequent");
    });
    const WrittenItems excluding = items_argument(fcinfo, excluding_arg, "excluding");
    if (PG_ARGISNULL(baskets_arg)) return;
    const Value value(call([&] { return bytes_of(PG_GETARG_DATUM(baskets_arg)); }));
    const Batch batch = decode_for_call(fcinfo, value, excluding);
    request.min_support = std::max<uint64_t>(
        request.min_support, minimum_in_units(fcinfo, min_support_share_arg, batch.basket_count()));
    add_rule_rows(fcinfo, batch, find_rules(batch, request).rules);
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
