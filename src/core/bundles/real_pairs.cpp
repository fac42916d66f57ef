#include "core/bundles/real_pairs.hpp"

namespace itemsets {
namespace {

// What each line gains, rounded up to a unit in which the sum of all fits 32 bits.
struct CoarseGains {
  explicit CoarseGains(const ClassedBaskets& baskets) : by_line(baskets.line_count()) {
    const Utility* utilities = baskets.utilities();
    // Rounding adds up to a unit for each line, and there are fewer than 2^31 of those too.
    const Utility turnover = turnover_of({utilities, by_line.size()});
    unit_bits = std::bit_width(static_cast<uint64_t>(turnover) >> 31);
    const Utility rounding = (Utility{1} << unit_bits) - 1;
    for_each_step(by_line.size(), [&](size_t line) {
      by_line[line] = (std::max<Utility>(utilities[line], 0) + rounding) >> unit_bits;
    });
  }

  Vector<uint32_t> by_line;
  int unit_bits;
};

// A pair's support in the high half and the partner's coarse gains in the low, so that one addition counts
// both.
using PairSums = uint64_t;
constexpr PairSums one_basket = PairSums{1} << 32;

// Reorders them.
uint64_t sum_of_greatest(Vector<uint32_t>& values, size_t count) {
  const auto end = values.begin() + std::min(count, values.size());
  std::ranges::nth_element(values, end, std::greater());
  return std::reduce(values.begin(), end, uint64_t{0});
}

// One thread's means of finding an item's real pairs.
class PairTester {
 public:
  PairTester(const ClassedBaskets& baskets, const CoarseGains& gains, const SplitTest& test)
      : baskets_(baskets), gains_(gains), test_(test) {}

  RealPairs pairs_of(Rank rank, uint32_t max_size) {
    const ClassCounts own = baskets_.class_supports_of(rank);
    const ClassCounts sizes = baskets_.class_sizes();
    shares_.resize(own.size());
    for (size_t size_class = 0; size_class < own.size(); ++size_class)
      shares_[size_class] = static_cast<double>(own[size_class]) / std::max<Count>(sizes[size_class], 1);

    RealPairs real;
    partner_gains_.clear();
    for (const auto [other, sums] : take_frequent_pairs(rank, count_pairs(rank))) {
      checkpoint();
      const Count support = sums / one_basket;
      const ClassCounts others = baskets_.class_supports_of(other);
      const double expected = std::transform_reduce(shares_.begin(), shares_.end(), others.begin(), 0.0);
      if (!test_.may_pass(support, expected) || !test_.passes(support, overlap_of(own, others, sizes)))
        continue;
      real.partners.push_back(other);
      real.most_support = std::max(real.most_support, support);
      partner_gains_.push_back(sums % one_basket);
    }
    if (real.partners.empty()) return real;

    std::ranges::sort(real.partners);
    own_gains_.clear();
    for (const Sale& sale : baskets_.sales_of(rank)) own_gains_.push_back(gains_.by_line[sale.line]);
    real.most_utility =
        (sum_of_greatest(own_gains_, real.most_support) + sum_of_greatest(partner_gains_, max_size - 1))
        << gains_.unit_bits;
    return real;
  }

 private:
  struct Pair {
    Rank other;
    PairSums sums;
  };

  // Returns the sum of the supports.
  size_t count_pairs(Rank rank) {
    if (sums_.size() < rank) sums_.resize(rank, 0);
    PairSums* __restrict sums = sums_.data();
    const Rank* ranks = baskets_.ranks();
    const uint32_t* gains = gains_.by_line.data();
    size_t pair_count = 0;
    const std::span<const Sale> sales = baskets_.sales_of(rank);
    for (size_t at = 0; at < sales.size(); ++at) {
      checkpoint();
      baskets_.prefetch_after(sales, at);
      const size_t first = baskets_.first_line(sales[at].basket);
      const size_t end = sales[at].line;
#pragma GCC unroll 4
      for (size_t line = first; line < end; ++line) sums[ranks[line]] += one_basket + gains[line];
      pair_count += end - first;
    }
    return pair_count;
  }

  std::span<const Pair> take_frequent_pairs(Rank rank, size_t pair_count) {
    PairSums* __restrict sums = sums_.data();
    Pair* __restrict pairs = make_room(pairs_, rank + 1);
    const uint64_t min_support = test_.min_support();
    size_t count = 0;
    const auto take = [&](Rank other) {
      const PairSums own = std::exchange(sums[other], 0);
      pairs[count] = {other, own};
      count += own / one_basket >= min_support ? 1 : 0;
    };
    // Finding a pair in the baskets again takes about as long as looking at this many sums.
    constexpr size_t rereading_cost = 4;
    if (pair_count * rereading_cost > rank) {
      for_each_step(rank, take);
    } else {
      for (const auto [basket, own] : baskets_.sales_of(rank))
        for (size_t line = baskets_.first_line(basket); line < own; ++line) take(baskets_.ranks()[line]);
    }
    return {pairs, count};
  }

  const ClassedBaskets& baskets_;
  const CoarseGains& gains_;
  const SplitTest& test_;
  Vector<PairSums> sums_;  // by rank; all zero between items
  Vector<Pair> pairs_;
  Vector<double> shares_;  // by class: of the baskets that hold the item
  Vector<uint32_t> own_gains_;
  Vector<uint32_t> partner_gains_;
};

}  // namespace

Vector<RealPairs> find_real_pairs(const ClassedBaskets& baskets, const SplitTest& test, uint32_t max_size) {
  const CoarseGains gains(baskets);
  Vector<RealPairs> pairs(baskets.item_count());
  Vector<PairTester> testers(worker_count(), PairTester(baskets, gains, test));
  parallel_for(
      pairs.size(),
      [&](unsigned worker, size_t rank) { pairs[rank] = testers[worker].pairs_of(rank, max_size); },
      baskets.line_count());
  return pairs;
}

}  // namespace itemsets
