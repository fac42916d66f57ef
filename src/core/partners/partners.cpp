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
  PairSums sums;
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
        among_(paired.catalogue().names, request.among) {}

  Vector<Partner> partners_of(Rank item, PairCounter& counter) const {
    if (baskets_.support_of(item) < request_.min_support) return {};
    const Vector<Contender> best = choose(item, counter);
    Vector<Partner> partners(best.size());
    for (size_t at = 0; at < best.size(); ++at) {
      const Rank partner = best[at].rank;
      const PairSums& sums = best[at].sums;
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
  ItemId item_of(Rank rank) const { return baskets_.source_items()[rank]; }

  // Nearly every pair fails on its bound, which makes one branch that is well predicted.
  template <class Bound, class Merit>
  Vector<Contender> choose_by(Rank item, PairCounter& counter, Bound bound_of, Merit merit_of) const {
    Shortlist<Contender, HasMoreMerit> best(request_.k);
    const auto offer = [&](Rank partner, const PairSums& sums) __attribute__((noinline)) {
      if (sums.support >= request_.min_support && among_.has(item_of(partner)))
        best.offer({merit_of(partner, sums), partner, sums});
      return best.last() != nullptr ? best.last()->merit : -HUGE_VAL;
    };
    double least_merit = -HUGE_VAL;
    counter.for_each_partner(baskets_, item, [&](Rank partner, const PairSums& sums) {
      if (bound_of(partner, sums) >= least_merit) [[unlikely]]
        least_merit = offer(partner, sums);
    });
    return best.take_best_first();
  }

  Vector<Contender> choose(Rank item, PairCounter& counter) const {
    const auto score_of = [&](Rank partner, const PairSums& sums) {
      return paired_.score_of(item, partner, sums);
    };
    const auto score_bound = paired_.score_bound_for(item);
    const auto earnings_of = [&](Rank partner) {
      return paired_.catalogue().usual_earnings[item_of(partner)];
    };
    // The rank is worth less than a basket, and settles at once the many ties among low supports.
    const auto support_of = [](Rank partner, const PairSums& sums) {
      return sums.support - partner * 0x1p-32;
    };
    // One division, so that equal lifts tie.
    const auto lift_of = [&](Rank partner, const PairSums& sums) {
      return static_cast<double>(sums.support) / baskets_.support_of(partner);
    };
    switch (request_.rank_by) {
      case PartnerRanking::score:
        return choose_by(
            item, counter, [=](Rank, const PairSums& sums) { return score_bound(sums); }, score_of);
      case PartnerRanking::utility:
        return choose_by(
            item, counter,
            [&](Rank partner, const PairSums& sums) {
              return score_bound(sums) * std::max(earnings_of(partner), 0.0);
            },
            [&](Rank partner, const PairSums& sums) {
              return score_of(partner, sums) * earnings_of(partner);
            });
      case PartnerRanking::support:
        return choose_by(item, counter, support_of, support_of);
      case PartnerRanking::lift:
        return choose_by(item, counter, lift_of, lift_of);
    }
    std::unreachable();
  }

  const PairedBaskets& paired_;
  const RankedBaskets& baskets_;
  const PartnersRequest& request_;
  ItemChoice among_;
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
