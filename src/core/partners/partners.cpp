#include "core/partners/partners.hpp"

#include "core/baskets/edit.hpp"
#include "core/partners/partner_search.hpp"

namespace itemsets {

PartnersAnswer find_partners(Batch batch, const PartnersRequest& request) {
  const KeptThreads threads;
  batch = without_items(std::move(batch), request.excluding);
  PartnersAnswer answer{{}, Vector<Vector<Partner>>(batch.item_names.size()), batch.decimals};
  PairedBaskets paired(std::exchange(batch, {}),
                       request.with_earnings || request.rank_by == PartnerRanking::utility);
  const PartnerSearch search(paired, request);
  Vector<PairCounter> counters(worker_count());
  const auto search_one = [&](unsigned worker, size_t rank) {
    answer.partners[paired.baskets().source_items()[rank]] = search.partners_of(
        rank, [&](const auto& visit) { counters[worker].for_each_partner(paired.baskets(), rank, visit); });
  };
  parallel_for(paired.baskets().item_count(), search_one, paired.baskets().line_count());
  answer.catalogue = std::move(paired).catalogue();
  return answer;
}

}  // namespace itemsets
