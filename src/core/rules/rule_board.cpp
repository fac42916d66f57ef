#include "core/rules/rule_board.hpp"

#include "core/runtime/shortlist.hpp"

namespace itemsets {
namespace {

// Settling after fewer rules would cost more than the higher bars save.
constexpr size_t least_batch = 16;

auto with_checkpoints(RuleOrder order) {
  return [order](const Rule& one, const Rule& other) {
    checkpoint();
    return order(one, other);
  };
}

}  // namespace

RuleBoard::RuleBoard(const RulesRequest& request, size_t item_count)
    : order_{request.rank_by},
      k_(request.k),
      per_consequent_(request.k == no_count_limit ? no_count_limit : request.per_consequent),
      quotas_(item_count) {}

Count RuleBoard::least_support() const {
  const Rule* last = bar();
  if (last == nullptr) return 0;
  const bool is_certain = last->support == last->antecedent_support;
  const bool support_decides =
      order_.rank_by == RuleRanking::support || (order_.rank_by == RuleRanking::confidence && is_certain);
  return support_decides ? last->support : 0;
}

Utility RuleBoard::least_gains() const {
  if (bar() == nullptr || order_.rank_by != RuleRanking::utility) return 0;
  return std::max<Utility>(bar()->consequent_utility, 0);
}

void RuleBoard::add(const Rule& rule) {
  append_with_checkpoints(rules_, rule);
  if (k_ != no_count_limit && rules_.size() >= settled_count_ + settled_count_ / 2 + least_batch) settle();
}

void RuleBoard::settle() {
  const std::span<Rule> added = std::span(rules_).subspan(settled_count_);
  std::sort(added.begin(), added.end(), with_checkpoints(order_));
  if (settled_count_ > 0) merge(added);
  cut();
}

void RuleBoard::absorb(RuleBoard other) {
  if (rules_.empty()) {
    *this = std::move(other);
    return;
  }
  merge(other.rules_);
  cut();
}

void RuleBoard::merge(std::span<const Rule> others) {
  const std::span<const Rule> settled = std::span(rules_).first(settled_count_);
  for_each_step(settled.size(), [&](size_t place) { quotas_[settled[place].consequent] = {}; });
  Vector<Rule> merged;
  merged.reserve(settled.size() + others.size());
  std::ranges::merge(settled, others, std::back_inserter(merged), with_checkpoints(order_));
  rules_ = std::move(merged);
}

void RuleBoard::cut() {
  const auto is_repeat = [&](const Rule& rule, const Rule& before) {
    return rule.consequent == before.consequent && std::ranges::equal(rule.antecedent(), before.antecedent());
  };
  size_t kept = 0;
  // Without a limit no rule is found twice.
  if (k_ == no_count_limit) kept = rules_.size();
  for (size_t at = kept; at < rules_.size() && kept < k_; ++at) {
    checkpoint(at);
    Quota& quota = quotas_[rules_[at].consequent];
    if (quota.used == per_consequent_ || (kept > 0 && is_repeat(rules_[at], rules_[kept - 1]))) continue;
    quota = {quota.used + 1, static_cast<uint32_t>(kept)};
    rules_[kept++] = rules_[at];
  }
  rules_.resize(settled_count_ = kept);
}

}  // namespace itemsets
