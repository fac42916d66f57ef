// An association rule, its measures, and the order of rules.
#pragma once

#include <compare>

#include "core/baskets/batch.hpp"
#include "core/rules/fraction.hpp"

namespace itemsets {

struct Rule {
  const ItemId* antecedent_items = nullptr;  // ascending
  uint32_t antecedent_size = 0;
  ItemId consequent = 0;
  Count support = 0;
  Count antecedent_support = 0;
  Count consequent_support = 0;
  // Both in the baskets that hold the rule.
  Utility utility = 0;
  Utility consequent_utility = 0;

  std::span<const ItemId> antecedent() const { return {antecedent_items, antecedent_size}; }

  Fraction confidence() const { return {support, antecedent_support}; }
  Fraction lift(Count baskets) const {
    return {uint64_t{support} * baskets, uint64_t{antecedent_support} * consequent_support};
  }
  double leverage(Count baskets) const {
    const int64_t excess = int64_t{support} * baskets - int64_t{antecedent_support} * consequent_support;
    return static_cast<double>(excess) / (static_cast<double>(baskets) * baskets);
  }
  // Infinite at confidence 1. Nothing if the consequent is in every basket.
  std::optional<double> conviction(Count baskets) const {
    if (consequent_support == baskets) return std::nullopt;
    return Fraction{uint64_t{antecedent_support} * (baskets - consequent_support),
                    uint64_t{antecedent_support - support} * baskets}
        .value();
  }
};

enum class RuleRanking { utility, support, confidence, lift };

// Less is better.
struct RuleOrder {
  RuleRanking rank_by;

  // Short of comparing the items, which need not be there yet.
  std::strong_ordering by_measures(const Rule& one, const Rule& other) const {
    if (const auto order = by_merit(one, other); order != 0) return order;
    if (one.support != other.support) return other.support <=> one.support;
    if (one.consequent_utility != other.consequent_utility)
      return other.consequent_utility <=> one.consequent_utility;
    return one.antecedent_size <=> other.antecedent_size;
  }

  bool operator()(const Rule& one, const Rule& other) const {
    if (const auto order = by_measures(one, other); order != 0) return order < 0;
    const auto [own, others] = std::ranges::mismatch(one.antecedent(), other.antecedent());
    return own != one.antecedent().end() ? *own < *others : one.consequent < other.consequent;
  }

 private:
  std::strong_ordering by_merit(const Rule& one, const Rule& other) const {
    switch (rank_by) {
      case RuleRanking::utility:
        return other.consequent_utility <=> one.consequent_utility;
      case RuleRanking::support:
        return other.support <=> one.support;
      case RuleRanking::confidence:
        return other.confidence() <=> one.confidence();
      case RuleRanking::lift:
        return other.lift(1) <=> one.lift(1);
    }
    std::unreachable();
  }
};

}  // namespace itemsets
