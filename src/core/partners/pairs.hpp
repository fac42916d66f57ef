// Counting and scoring the pairs of one item at a time, in memory that grows with the items and not with
// their square. docs/recommendations.md explains the score.
#pragma once

#include <ranges>

#include "core/partners/catalogue.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

// Over the baskets that hold both items of a pair. They are integers, so that the order in which baskets are
// added cannot change a score.
struct PairSums {
  uint64_t weight = 0;
  Utility utility = 0;
  Count support = 0;
};

// What the score needs besides a pair's sums. Ranks are places in the catalogue's best sellers.
class PairScores {
 public:
  struct Totals {
    Count baskets = 0;
    uint64_t lines = 0;
    unsigned __int128 weight_of_all_pairs = 0;

    void add(uint64_t basket_size, Count count) {
      baskets += count;
      lines += basket_size * count;
      weight_of_all_pairs +=
          static_cast<unsigned __int128>(weight_of(basket_size) * count) * basket_size * (basket_size - 1);
    }
  };

  PairScores(Catalogue catalogue, const Totals& totals);

  const Catalogue& catalogue() const& { return catalogue_; }
  Catalogue catalogue() && { return std::move(catalogue_); }
  Count basket_count() const { return basket_count_; }
  Count support_of(Rank rank) const { return supports_[rank]; }

  // A basket of two items weighs 1, and larger ones less: they say less about any one of their pairs.
  static uint64_t weight_of(uint32_t basket_size) { return 3 * weight_unit / (basket_size + 1); }

  // How likely the partner is to be bought with the item: above 0, and below 1.
  double score_of(Rank item, Rank partner, const PairSums& sums) const {
    const double item_support = support_of(item);
    const double partner_support = support_of(partner);
    const double weight = static_cast<double>(static_cast<int64_t>(sums.weight)) * (1.0 / weight_unit);
    const double chance_weight = chance_weight_ * item_support * partner_support;
    const double either = item_support + partner_support - sums.support + prior_baskets;
    // The product of three shares, written with one division.
    return weight * weight * (either + overlap_boost * sums.support) /
           ((item_support + prior_baskets) * (weight + chance_weight) * either * (1 + overlap_boost));
  }

  // No partner with these sums scores more. The function is quick: it looks nothing up, and does not divide.
  auto score_bound_for(Rank item) const {
    const double baskets = support_of(item) + prior_baskets;
    constexpr double room_for_rounding = 1 + 1e-9;
    const double scale = room_for_rounding / (baskets * baskets * (1 + overlap_boost) * weight_unit);
    return [=](const PairSums& sums) {
      return static_cast<double>(static_cast<int64_t>(sums.weight)) *
             (baskets + overlap_boost * sums.support) * scale;
    };
  }

 protected:
  Catalogue catalogue_;

 private:
  // Divisible by every number up to 22, so that the weights of small baskets are exact, and sums tie where
  // they should. The weight of max_lines baskets fits 63 bits.
  static constexpr uint64_t weight_unit = 232'792'560;
  // As if the item had also been in so many baskets without the partner: a few sales prove little.
  static constexpr double prior_baskets = 20;
  // How much more a partner scores for being in just the item's baskets, as the pieces of a set are. Hit
  // rates are about the same from 4 to 10.
  static constexpr double overlap_boost = 8;

  Vector<Count> supports_;  // by rank
  Count basket_count_;
  // What a pair would weigh if lines fell into baskets at random, over the product of its items' supports.
  double chance_weight_;
};

// A batch, prepared for counting and scoring its pairs.
class PairedBaskets : public PairScores {
 public:
  PairedBaskets(const Batch& batch, bool with_earnings);

  const RankedBaskets& baskets() const { return baskets_; }

 private:
  RankedBaskets baskets_;
};

// One thread's buffers.
class PairCounter {
 public:
  // Calls visit(partner, sums) once for each other item in the item's baskets, in no order. In between it is
  // also called with sums of zero, which is quicker than a branch to pass over them.
  template <class Visit>
  void for_each_partner(const RankedBaskets& baskets, Rank item, const Visit& visit) {
    const size_t line_count = add_up(baskets, item);
    PairSums* sums = sums_.data();
    const auto take = [&](Rank partner) { visit(partner, std::exchange(sums[partner], {})); };
    if (line_count >= sums_.size()) {
      for_each_step(sums_.size(), take);
    } else {
      // Small baskets first: they hold the best partners, which a caller can then measure the rest against.
      for (const Sale sale : std::views::reverse(baskets.sales_of(item))) {
        checkpoint();
        for (const Rank partner : baskets.ranks_in(sale.basket)) take(partner);
      }
    }
    is_clear_ = true;
  }

 private:
  // Returns the number of lines in the item's baskets.
  size_t add_up(const RankedBaskets& baskets, Rank item);

  Vector<PairSums> sums_;  // by rank
  bool is_clear_ = false;  // not if an exception ended the last call
};

}  // namespace itemsets
