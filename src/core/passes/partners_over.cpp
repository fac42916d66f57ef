// Partners in passes, each for as many items as the sums of their pairs allow.
#include "core/partners/partner_search.hpp"
#include "core/passes/counters/pair_rows.hpp"
#include "core/passes/over.hpp"
#include "core/passes/probing.hpp"

namespace itemsets::passes {
namespace {

Vector<double> usual_earnings_of(Passes& passes, const Census& census,
                                 std::span<const ItemId> items_by_rank) {
  Vector<Probe> probes;
  for (Rank rank = 0; rank < items_by_rank.size(); ++rank) probes.push_back({{rank}, MiddleRange()});
  Prober(passes, census, items_by_rank, false).find_middles(probes);
  Vector<double> earnings(probes.size());
  for (const auto& [item, probe] : std::views::zip(items_by_rank, probes)) {
    const MiddleRange middle = probe.middle.value_or(MiddleRange());
    earnings[item] = usual_earnings_between(middle.low, middle.high, census.decimals);
  }
  return earnings;
}

}  // namespace

PartnersAnswer partners_over(Passes& passes, const PartnersRequest& request) {
  const Census census = passes.take_census({}, Passes::Unit::coarsest, request.excluding);
  PairScores::Totals totals;
  for (const auto [size, baskets] : census.sizes) totals.add(size, baskets);
  Catalogue catalogue = catalogue_of(census.names, census.supports());
  if (request.with_earnings || request.rank_by == PartnerRanking::utility)
    catalogue.usual_earnings = usual_earnings_of(passes, census, catalogue.best_sellers);
  PairScores scores(std::move(catalogue), totals);

  const std::span<const ItemId> items = scores.catalogue().best_sellers;
  const PartnerSearch search(scores, request);
  PartnersAnswer answer{{}, Vector<Vector<Partner>>(items.size()), census.decimals};
  const auto has_partners = [&](Rank rank) {
    return rank < items.size() && request.k > 0 && scores.support_of(rank) >= request.min_support;
  };
  for (Rank end = 0; has_partners(end);) {
    PairRowCounter::Order order{list_all_items(census, items), end, {}};
    for (size_t bytes = 0; has_partners(end) && bytes <= passes.table_bytes(); ++end) {
      order.basket_lines.push_back(census.items[items[end]].basket_lines);
      bytes += PairRowCounter::bytes_for(order.basket_lines.back(), items.size());
    }
    const Rank first = order.first_rank;
    const auto rows = passes.run<PairRowCounter>(std::move(order), Phase::searching);
    for (Rank rank = first; rank < end; ++rank)
      answer.partners[items[rank]] =
          search.partners_of(rank, [&](const auto& visit) { rows->take_row(rank - first, visit); });
  }
  answer.catalogue = std::move(scores).catalogue();
  return answer;
}

}  // namespace itemsets::passes
