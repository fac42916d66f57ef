// What a bundle is worth. `chance_share` is its expected support over its support.
#pragma once

#include <algorithm>

#include "core/baskets/batch.hpp"

namespace itemsets {

// So that one wholesale order makes no bundle, a basket counts for at most this many usual ones.
inline constexpr int most_usual_baskets = 5;

// The best of many candidates owes some of its baskets to luck, and seldom repeats them. A bundle with this
// many baskets beyond chance is trusted by half.
inline constexpr double half_trusted_excess = 20;

// The part of a utility that chance does not explain, as far as it is trusted. It rises with the support and
// falls with the chance share, so bounds on those give a bound on it. A float, so that a bound and the score
// that attains it are equal, however each was rounded on the way.
inline float score_of(Utility utility, Count support, double chance_share) {
  const double excess_share = std::max(1 - chance_share, 0.0);
  const double excess = support * excess_share;
  return static_cast<float>(static_cast<double>(utility) * excess_share * excess /
                            (excess + half_trusted_excess));
}

// Two best sellers earn much even if they meet barely more often than by chance, and such weak bundles would
// fill a grocer's list. So they get one place in every so many, until no strong one is left.
inline constexpr double least_strong_affinity = 1.5;

inline bool is_weak(double chance_share) { return chance_share * least_strong_affinity > 1; }

class WeakPlaces {
 public:
  bool wants_strong() const { return weak_count_ * places_per_weak_bundle > count_; }
  void take(bool by_weak_bundle) {
    ++count_;
    weak_count_ += by_weak_bundle ? 1 : 0;
  }

 private:
  static constexpr size_t places_per_weak_bundle = 10;

  size_t count_ = 0;
  size_t weak_count_ = 0;
};

}  // namespace itemsets
