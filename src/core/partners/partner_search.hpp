// Choosing an item's best partners, wherever the sums of its pairs come from.
#pragma once

#include <cmath>
#include <utility>

#include "core/partners/pairs.hpp"
#include "core/partners/partners.hpp"
#include "core/runtime/shortlist.hpp"

namespace itemsets {

class PartnerSearch {
 public:
  PartnerSearch(const PairScores& scores, const PartnersRequest& request)
      : scores_(scores), request_(request), among_(scores.catalogue().names, request.among) {}

  // for_each_pair(visit) calls visit(partner, sums) once for each partner, and perhaps with sums of zero too.
  Vector<Partner> partners_of(Rank item, const auto& for_each_pair) const {
    if (scores_.support_of(item) < request_.min_support) return {};
    return figures_of(item, choose(item, for_each_pair));
  }

  // The same where some partners are known only by bounds, which for_each_bounded(visit) gives in place of
  // sums. Calls doubt(partner) for each of those that may belong in the answer.
  Vector<Partner> partners_of(Rank item, const auto& for_each_pair, const auto& for_each_bounded,
                              const auto& doubt) const {
    const Vector<Contender> best = choose(item, for_each_pair);
    const double last = best.size() < request_.k ? -HUGE_VAL : best.back().merit;
    constexpr double room_for_rounding = 1e-9;
    const double least_merit = last - std::abs(last) * room_for_rounding;
    with_ranking(item, [&](const auto& bound_of, const auto& merit_of) {
      for_each_bounded([&](Rank partner, PairSums sums) {
        if (bound_of(partner, sums) < least_merit) return;
        sums.support = std::min({sums.support, scores_.support_of(item), scores_.support_of(partner)});
        // A partner that loses money has the most merit with the least sums.
        if (is_admitted(partner, sums) && std::max(merit_of(partner, sums), 0.0) >= least_merit)
          doubt(partner);
      });
    });
    return figures_of(item, best);
  }

 private:
  struct Contender {
    double merit;
    Rank rank;
    PairSums sums;
  };

  Vector<Partner> figures_of(Rank item, std::span<const Contender> best) const {
    Vector<Partner> partners(best.size());
    for (size_t at = 0; at < best.size(); ++at) {
      const Rank partner = best[at].rank;
      const PairSums& sums = best[at].sums;
      const double support = sums.support;
      const double item_support = scores_.support_of(item);
      partners[at] = {.item = item_of(partner),
                      .support = sums.support,
                      .score = request_.rank_by == PartnerRanking::utility
                                   ? best[at].merit
                                   : scores_.score_of(item, partner, sums),
                      .confidence = support / item_support,
                      .lift = support * scores_.basket_count() / (item_support * scores_.support_of(partner)),
                      .utility = sums.utility};
    }
    return partners;
  }

  struct HasMoreMerit {
    bool operator()(const Contender& one, const Contender& other) const {
      return one.merit != other.merit ? one.merit > other.merit : one.rank < other.rank;
    }
  };

  ItemId item_of(Rank rank) const { return scores_.catalogue().best_sellers[rank]; }

  bool is_admitted(Rank partner, const PairSums& sums) const {
    return sums.support >= request_.min_support && among_.has(item_of(partner));
  }

  // Nearly every pair fails on its bound, which makes one branch that is well predicted.
  template <class Bound, class Merit>
  Vector<Contender> choose_by(const auto& for_each_pair, Bound bound_of, Merit merit_of) const {
    Shortlist<Contender, HasMoreMerit> best(request_.k);
    const auto offer = [&](Rank partner, const PairSums& sums) __attribute__((noinline)) {
      if (is_admitted(partner, sums)) best.offer({merit_of(partner, sums), partner, sums});
      return best.last() != nullptr ? best.last()->merit : -HUGE_VAL;
    };
    double least_merit = -HUGE_VAL;
    for_each_pair([&](Rank partner, const PairSums& sums) {
      if (bound_of(partner, sums) >= least_merit) [[unlikely]]
        least_merit = offer(partner, sums);
    });
    return best.take_best_first();
  }

  Vector<Contender> choose(Rank item, const auto& for_each_pair) const {
    return with_ranking(
        item, [&](auto bound_of, auto merit_of) { return choose_by(for_each_pair, bound_of, merit_of); });
  }

  // Returns use(bound_of, merit_of). Both take a partner and its sums.
  auto with_ranking(Rank item, const auto& use) const {
    const auto score_of = [&](Rank partner, const PairSums& sums) {
      return scores_.score_of(item, partner, sums);
    };
    const auto score_bound = scores_.score_bound_for(item);
    const auto earnings_of = [&](Rank partner) {
      return scores_.catalogue().usual_earnings[item_of(partner)];
    };
    // The rank is worth less than a basket, and settles at once the many ties among low supports.
    const auto support_of = [](Rank partner, const PairSums& sums) {
      return sums.support - partner * 0x1p-32;
    };
    // One division, so that equal lifts tie.
    const auto lift_of = [&](Rank partner, const PairSums& sums) {
      return static_cast<double>(sums.support) / scores_.support_of(partner);
    };
    switch (request_.rank_by) {
      case PartnerRanking::score:
        return use([=](Rank, const PairSums& sums) { return score_bound(sums); }, score_of);
      case PartnerRanking::utility:
        return use(
            [&](Rank partner, const PairSums& sums) {
              return score_bound(sums) * std::max(earnings_of(partner), 0.0);
            },
            [&](Rank partner, const PairSums& sums) {
              return score_of(partner, sums) * earnings_of(partner);
            });
      case PartnerRanking::support:
        return use(support_of, support_of);
      case PartnerRanking::lift:
        return use(lift_of, lift_of);
    }
    std::unreachable();
  }

  const PairScores& scores_;
  const PartnersRequest& request_;
  ItemChoice among_;
};

}  // namespace itemsets
