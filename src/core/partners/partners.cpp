#include "core/partners/partners.hpp"

#include <cmath>
#include <utility>

#include "core/baskets/edit.hpp"
#include "core/partners/pairs.hpp"
#include "core/runtime/shortlist.hpp"

namespace itemsets {
namespace {

struct Contender {
  double merit;
  Rank rank;
};

struct HasMoreMerit {
  bool operator()(const Contender& one, const Contender& other) const {
    return one.merit != other.merit ? one.merit > other.merit : one.rank < other.rank;
  }
};

class PartnerSearch {
 public:
  PartnerSearch(const PairedBaskets& paired, const PartnersRequest& request)
      : paired_(paired),
        baskets_(paired.baskets()),
        request_(request),
        least_supports_(baskets_.item_count()) {
    const ItemChoice among(paired.catalogue().names, request.among);
    const auto least = static_cast<Count>(std::min<uint64_t>(request.min_support, out_of_reach));
    for (Rank rank = 0; rank < baskets_.item_count(); ++rank)
      least_supports_[rank] = among.has(item_of(rank)) ? least : out_of_reach;
  }

  Vector<Partner> partners_of(Rank item, PairCounter& counter) const {
    if (baskets_.support_of(item) < request_.min_support) return {};
    const Vector<Contender> best = choose(item, counter);
    Vector<Partner> partners(best.size());
    for (size_t at = 0; at < best.size(); ++at) {
      const Rank partner = best[at].rank;
      const PairSums& sums = counter.sums_with(partner);
      const double support = sums.support;
      const double item_support = baskets_.support_of(item);
      partners[at] = {
          .item = item_of(partner),
          .support = sums.support,
          .score = request_.rank_by == PartnerRanking::utility ? best[at].merit
                                                               : paired_.score_of(item, partner, sums),
          .confidence = support / item_support,
          .lift = support * baskets_.basket_count() / (item_support * baskets_.support_of(partner)),
          .utility = sums.utility};
    }
    return partners;
  }

 private:
  static constexpr Count out_of_reach = UINT32_MAX;

  ItemId item_of(Rank rank) const { return baskets_.source_items()[rank]; }

  Vector<Contender> choose(Rank item, PairCounter& counter) const {
    const auto choose_by = [&](const auto& merit_of) {
      Shortlist<Contender, HasMoreMerit> best(request_.k);
      Contender last{-HUGE_VAL, 0};
      for (const Rank partner : counter.count(baskets_, item)) {
        const PairSums& sums = counter.sums_with(partner);
        const Contender contender{merit_of(partner, sums), partner};
        // Few pass, so one branch is well predicted where three would not be.
        const bool beats_last =
            (contender.merit > last.merit) | ((contender.merit == last.merit) & (contender.rank < last.rank));
        if (!(beats_last & (sums.support >= least_supports_[partner]))) continue;
        best.offer(contender);
        if (best.last() != nullptr) last = *best.last();
      }
      return best.take_best_first();
    };
    switch (request_.rank_by) {
      case PartnerRanking::score:
        return choose_by(
            [&](Rank partner, const PairSums& sums) { return paired_.score_of(item, partner, sums); });
      case PartnerRanking::utility:
        return choose_by([&](Rank partner, const PairSums& sums) {
          return paired_.score_of(item, partner, sums) * paired_.catalogue().usual_earnings[item_of(partner)];
        });
      case PartnerRanking::support:
        return choose_by([](Rank /*partner*/, const PairSums& sums) -> double { return sums.support; });
      case PartnerRanking::lift:
        // One division, so that equal lifts tie.
        return choose_by([&](Rank partner, const PairSums& sums) {
          return static_cast<double>(sums.support) / baskets_.support_of(partner);
        });
    }
    std::unreachable();
  }

  const PairedBaskets& paired_;
  const RankedBaskets& baskets_;
  const PartnersRequest& request_;
  Vector<Count> least_supports_;  // that a pair needs, by the partner's rank
};

}  // namespace

PartnersAnswer find_partners(Batch batch, const PartnersRequest& request) {
  const KeptThreads threads;
  batch = without_items(std::move(batch), request.excluding);
  PartnersAnswer answer{{}, Vector<Vector<Partner>>(batch.item_names.size()), batch.decimals};
  PairedBaskets paired(std::exchange(batch, {}),
                       request.with_earnings || request.rank_by == PartnerRanking::utility);
  const PartnerSearch search(paired, request);
  Vector<PairCounter> counters(worker_count());
  const auto search_one = [&](unsigned worker, size_t rank) {
    answer.partners[paired.baskets().source_items()[rank]] = search.partners_of(rank, counters[worker]);
  };
  parallel_for(paired.baskets().item_count(), search_one, paired.baskets().line_count());
  answer.catalogue = std::move(paired).catalogue();
  return answer;
}

}  // namespace itemsets
