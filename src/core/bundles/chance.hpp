// How often items would share a basket by chance.
//
// Large baskets make everything look related, so baskets are classed by size, and chance mixes items only
// within a class.
#pragma once

#include <array>
#include <bit>

#include "core/baskets/batch.hpp"

namespace itemsets {

// The sizes are 1, 2, 3 to 4, 5 to 8, and so on.
inline uint32_t size_class_of(size_t basket_size) { return std::bit_width(basket_size - 1); }

// An itemset of n items has 2^(n - 1) - 1 splits into two parts. Past this size they are too many to try.
inline constexpr size_t max_split_size = 16;

// Some baskets, counted by size class.
using ClassCounts = std::span<const Count>;

inline void count_by_class(Vector<Count>& counts, size_t basket_size) {
  const uint32_t size_class = size_class_of(basket_size);
  if (size_class >= counts.size()) counts.resize(size_class + 1, 0);
  ++counts[size_class];
}

// For the classes up to that of the largest basket.
Vector<Count> baskets_by_class(const Batch& batch);

// What chance gives two itemsets that have nothing to do with each other.
struct Overlap {
  double expected = 0;  // baskets with both
  Count most = 0;       // that could have both
};

Overlap overlap_of(ClassCounts one, ClassCounts other, ClassCounts baskets);

// An upper bound on the chance of an overlap of `support` or more; 1 if no more than expected.
double p_value_of(Count support, Overlap overlap);

// Tells whether p_value_of is at most a level, mostly without working it out.
class Significance {
 public:
  // The level is at most 0.01.
  explicit Significance(double level);

  bool passes(Count support, Overlap overlap) const;
  // A test that is quicker still. If it says no, so does passes(), whatever the overlap's `most`.
  bool may_pass(Count support, double expected) const {
    return expected < (support < most_expected_.size() ? most_expected_[support] : support);
  }

 private:
  double level_;
  double surprise_;                        // minus its logarithm
  std::array<double, 256> most_expected_;  // by support, for the low ones that most pairs have
};

// Fisher's exact test, two-sided, of whether two samples hold an itemset equally often.
struct Sample {
  Count support;
  Count baskets;
};
double p_value_of_difference(Sample one, Sample other);

}  // namespace itemsets
