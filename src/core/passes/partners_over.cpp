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

// So many that the usual bucket stays well below an item's k-th partner. No bucket bounds a lift.
uint32_t bucket_count_for(const PartnersRequest& request, size_t item_count) {
  constexpr uint64_t buckets_per_place = 96;
  const uint64_t buckets = std::bit_ceil(std::min<uint64_t>(request.k, item_count) * buckets_per_place);
  return request.rank_by == PartnerRanking::lift || 3 * buckets > item_count ? 0 : buckets;
}

// Opens the row's buckets that may hold a better partner. If there are any, it has to be counted again.
Vector<Partner> partners_in(std::span<const PairRowCounter::Entry> entries, PairRow& row,
                            const PartnerSearch& search, Rank item_count) {
  const auto for_each_pair = [&](const auto& visit) {
    for (const PairRowCounter::Entry& entry : entries)
      if (entry.partner < item_count) visit(entry.partner, entry.sums());
  };
  const auto for_each_bounded = [&](const auto& visit) {
    for (const PairRowCounter::Entry& entry : entries) {
      if (entry.partner < item_count) continue;
      checkpoint();
      for (Rank partner = entry.partner - item_count + row.bucket_count; partner < item_count;
           partner += row.bucket_count)
        visit(partner, entry.sums());
    }
  };
  return search.partners_of(row.item, for_each_pair, for_each_bounded, [&](Rank partner) {
    const uint32_t bucket = partner % row.bucket_count;
    if (row.opened.empty() || row.opened.back() != bucket) row.opened.push_back(bucket);
  });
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
  Vector<PairRow> waiting;
  for (Rank rank = items.size(); rank-- > 0;)
    if (request.k > 0 && scores.support_of(rank) >= request.min_support)
      waiting.push_back(
          {rank, census.items[items[rank]].basket_lines, bucket_count_for(request, items.size())});
  while (!waiting.empty()) {
    PairRowCounter::Order order{list_all_items(census, items)};
    for (size_t bytes = 0, most = passes.table_bytes(); !waiting.empty() && bytes <= most;
         waiting.pop_back()) {
      bytes += PairRowCounter::bytes_for(waiting.back(), items.size());
      order.rows.push_back(std::move(waiting.back()));
    }
    const auto counter = passes.run<PairRowCounter>(std::move(order), Phase::searching);
    for (const auto& [place, counted] : std::views::enumerate(counter->rows())) {
      PairRow row = counted;
      answer.partners[items[row.item]] = partners_in(counter->take_entries(place), row, search, items.size());
      if (row.opened.size() > counted.opened.size()) waiting.push_back(std::move(row));
    }
  }
  answer.catalogue = std::move(scores).catalogue();
  return answer;
}

}  // namespace itemsets::passes
