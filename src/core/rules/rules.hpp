// The best association rules, or all of them.
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "core/frequent/item_store.hpp"
#include "core/rules/rule.hpp"
#include "core/topk/request.hpp"

namespace itemsets {

// The defaults are those of SQL.
struct RulesRequest {
  uint64_t k = 100;
  uint64_t min_support = 5;
  Fraction min_confidence{};
  Fraction min_lift{};
  uint32_t max_size = 4;  // at least 2, since it counts the consequent
  WrittenChoice antecedent_any{};
  WrittenChoice consequent_any{};
  RuleRanking rank_by = RuleRanking::utility;
  uint64_t per_consequent = 3;  // does not apply without a limit on k
  bool with_redundant = false;
};

struct RulesAnswer {
  Vector<Rule> rules;  // in rank order, with the batch's items
  Vector<ItemStore> antecedents;
};

RulesAnswer find_rules(const Batch& batch, const RulesRequest& request);

}  // namespace itemsets
