// The answers that have no reserve, and so are found afresh in each window that has changed: bundles,
// partners and movers. Each takes the stream's limits that were given, and otherwise has its function's
// defaults.
#include "core/bundles/bundles.hpp"
#include "core/compare/compare.hpp"
#include "core/stream/answers.hpp"

namespace itemsets::stream {
namespace {

template <class Request>
Request request_for(const Question& question) {
  Request request;
  request.k = question.goal.k;
  request.min_size = question.min_size.value_or(request.min_size);
  request.max_size = question.max_size.value_or(std::max(request.max_size, request.min_size));
  request.min_support = question.min_support.value_or(request.min_support);
  request.constraints = {question.scope.containing, std::nullopt, question.scope.excluding};
  return request;
}

}  // namespace

Rows Answers::bundle_rows() {
  const auto request = request_for<BundlesRequest>(question_);
  const Bundles found =
      in_passes_ ? bundles_over(window_.passes(), request) : find_bundles(window_.batch(), request);
  Rows rows;
  for (const auto& [place, bundle] : std::views::enumerate(found.rows))
    rows.add({whole(place + 1), itemset_text(found.item_names, bundle.items),
              Decimal{bundle.utility, found.decimals}, whole(bundle.support),
              Decimal{bundle.own_utility, found.decimals}, bundle.expected_support, bundle.affinity,
              bundle.p_value, bundle.largest_basket_share});
  return rows;
}

Rows Answers::partner_rows() {
  const uint64_t k = question_.goal.k;
  const uint64_t min_support = question_.min_support.value_or(1);
  const auto find = [&](uint64_t count, uint64_t least_support, bool with_earnings) {
    const PartnersRequest request{.k = count,
                                  .min_support = least_support,
                                  .excluding = question_.scope.excluding,
                                  .with_earnings = with_earnings};
    return in_passes_ ? partners_over(window_.passes(), request) : find_partners(window_.batch(), request);
  };
  if (purpose_ == Purpose::to_store) partner_lists_ = find(std::max(k, least_listed_partners), 1, true);
  std::optional<PartnersAnswer> own;
  const PartnersAnswer& found =
      partner_lists_ && min_support == 1 ? *partner_lists_ : own.emplace(find(k, min_support, false));

  const Names& names = found.catalogue.names;
  Rows rows;
  for (const auto& [item, partners] : std::views::enumerate(found.partners)) {
    const std::string name = names.text(item);
    for (const auto& [place, partner] :
         std::views::enumerate(std::span(partners).first(std::min<uint64_t>(k, partners.size()))))
      rows.add({name, whole(place + 1), names.text(partner.item), partner.score, whole(partner.support),
                partner.confidence, partner.lift, Decimal{partner.utility, found.decimals}});
  }
  return rows;
}

Rows Answers::mover_rows() {
  if (in_passes_) return Rows::refusal();
  const Comparison found =
      compare(decode(earlier_.value()), decode(later_.value()), request_for<CompareRequest>(question_));
  Rows rows;
  for (const auto& [direction, movers] :
       {std::pair(std::string_view("up"), &found.rises), {"down", &found.falls}})
    for (const auto& [place, mover] : std::views::enumerate(*movers))
      rows.add({direction, whole(place + 1), itemset_text(found.item_names, mover.items),
                Decimal{mover.utility_before, found.decimals}, Decimal{mover.utility_after, found.decimals},
                whole(mover.support_before), whole(mover.support_after),
                Decimal{mover.utility_after - mover.utility_before, found.decimals}, mover.p_value});
  return rows;
}

}  // namespace itemsets::stream
