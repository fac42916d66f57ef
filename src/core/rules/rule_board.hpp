// The best rules so far: at most k, and at most so many for one consequent.
#pragma once

#include "core/rules/rules.hpp"

namespace itemsets {

// Rules are sorted in and cut a batch at a time. A rule that is added twice is kept once.
class RuleBoard {
 public:
  RuleBoard(const RulesRequest& request, size_t item_count);

  // What any rule has to beat, and what one for that consequent has to. Null while there is room. Valid until
  // the board next changes.
  const Rule* bar() const { return settled_count_ == k_ ? &rules_[k_ - 1] : nullptr; }
  const Rule* bar_for(ItemId consequent) const {
    if (per_consequent_ == no_count_limit) return bar();
    const Quota quota = quotas_[consequent];
    return quota.used == per_consequent_ ? &rules_[quota.last_place] : bar();
  }

  // The least support of a rule that can place, as far as the bar tells.
  Count least_support() const;
  // The same for its consequent's gains.
  Utility least_gains() const;

  void add(const Rule& rule);
  void settle();
  // These are for settled boards.
  void absorb(RuleBoard other);
  Vector<Rule> take_rules() && { return std::move(rules_); }

 private:
  struct Quota {
    uint32_t used = 0;
    uint32_t last_place = 0;
  };

  void merge(std::span<const Rule> others);
  void cut();

  RuleOrder order_;
  uint64_t k_;
  uint64_t per_consequent_;
  Vector<Rule> rules_;  // the settled ones in order, and then the rest
  size_t settled_count_ = 0;
  Vector<Quota> quotas_;  // by consequent, of the settled rules
};

}  // namespace itemsets
