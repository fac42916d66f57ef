#include "core/bundles/chance.hpp"

#include <cmath>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// A series ends once a term no longer shows in a double.
constexpr double negligible_share = 1e-17;

// std::lgamma writes a global, and so is not safe on threads.
double log_factorial(double number) {
  int sign = 0;
  return lgamma_r(number + 1, &sign);
}

double log_choose(double all, double some) {
  return log_factorial(all) - log_factorial(some) - log_factorial(all - some);
}

// The number of marked baskets among some that are drawn without replacement.
struct Hypergeometric {
  double baskets;
  double marked;
  double drawn;

  double least() const { return std::max(drawn - (baskets - marked), 0.0); }
  double mode() const { return std::floor((drawn + 1) * (marked + 1) / (baskets + 2)); }
  double log_chance_of(double count) const {
    return log_choose(marked, count) + log_choose(baskets - marked, drawn - count) -
           log_choose(baskets, drawn);
  }
  // Counts the unmarked ones.
  Hypergeometric mirrored() const { return {baskets, baskets - marked, drawn}; }

  // The chance of the counts up to `last`, which is not past the mode, that are no likelier than a limit.
  double lower_tail(double last, double log_limit) const {
    double count = least() - 1;
    for (double above = last + 1; above - count > 1;) {
      const double middle = std::floor((count + above) / 2);
      (log_chance_of(middle) <= log_limit ? count : above) = middle;
    }
    if (count < least()) return 0;
    const double first_term = std::exp(log_chance_of(count));
    double sum = 0;
    for (double term = 1; count >= least() && term > sum * negligible_share; --count) {
      sum += term;
      term *= count * (baskets - marked - drawn + count) / ((marked - count + 1) * (drawn - count + 1));
    }
    return first_term * sum;
  }
};

}  // namespace

Vector<Count> baskets_by_class(const Batch& batch) {
  Vector<Count> counts;
  for_each_step(batch.basket_count(),
                [&](size_t basket) { count_by_class(counts, batch.items_of(basket).size()); });
  return counts;
}

Overlap overlap_of(ClassCounts one, ClassCounts other, ClassCounts baskets) {
  Overlap overlap;
  for (size_t size_class = 0; size_class < baskets.size(); ++size_class) {
    overlap.expected +=
        static_cast<double>(one[size_class]) * other[size_class] / std::max<Count>(baskets[size_class], 1);
    overlap.most += std::min(one[size_class], other[size_class]);
  }
  return overlap;
}

// The overlap is a sum of hypergeometric counts, and so of `most` independent trials. Of all such sums with
// one mean, the binomial has the heaviest tail. It is as cautious as Poisson's for rare items, but far less
// so for an item that is in half of the baskets.
double p_value_of(Count support, Overlap overlap) {
  if (support <= overlap.expected) return 1;
  const double trials = overlap.most;
  const double chance = overlap.expected / trials;
  const double odds = chance / (1 - chance);
  double sum = 0;
  double term = 1;
  for (Count count = support; count <= overlap.most && term > sum * negligible_share; ++count) {
    sum += term;
    term *= odds * (trials - count) / (count + 1.0);
  }
  const double log_first_term =
      log_choose(trials, support) + support * std::log(chance) + (trials - support) * std::log1p(-chance);
  return std::min(std::exp(log_first_term) * sum, 1.0);
}

Significance::Significance(double level) : level_(level), surprise_(-std::log(level)) {
  // The tail is thinnest if there are only `support` trials. The slack covers rounding, and a support of 1.
  constexpr double slack = 1.01;
  for (size_t support = 0; support < most_expected_.size(); ++support)
    most_expected_[support] = support * std::pow(level * slack, 1.0 / std::max<size_t>(support, 1));
}

// The tail lies between exp(-divergence), which is Chernoff's bound, and that over the root of 8 * support.
bool Significance::passes(Count support, Overlap overlap) const {
  const double excess = support - overlap.expected;
  if (excess <= 0) return false;
  const double rest = overlap.most - support;
  const double divergence = support * std::log(support / overlap.expected) +
                            (rest == 0 ? 0 : rest * std::log(rest / (rest + excess)));
  if (divergence >= surprise_) return true;
  if (divergence + std::log(8.0 * support) / 2 < surprise_) return false;
  return p_value_of(support, overlap) <= level_;
}

double p_value_of_difference(Sample one, Sample other) {
  // Counts that are as likely as the one seen must not be told apart by rounding.
  constexpr double rounding = 1e-6;
  const Hypergeometric counts{static_cast<double>(one.baskets) + other.baskets,
                              static_cast<double>(one.support) + other.support,
                              static_cast<double>(one.baskets)};
  const double log_limit = counts.log_chance_of(one.support) + rounding;
  if (counts.log_chance_of(counts.mode()) <= log_limit) return 1;
  return std::min(counts.lower_tail(counts.mode(), log_limit) +
                      counts.mirrored().lower_tail(counts.drawn - counts.mode(), log_limit),
                  1.0);
}

}  // namespace itemsets
