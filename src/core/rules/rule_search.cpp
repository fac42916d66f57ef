#include "core/rules/rule_search.hpp"

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

enum Role : uint8_t { as_consequent = 1, in_antecedent = 2 };

constexpr uint32_t no_lead = UINT32_MAX;

// No rule with a larger antecedent ranks higher than this one, given the right utility.
Rule outlook_of(Rule rule) {
  rule.antecedent_support = rule.support;
  ++rule.antecedent_size;
  return rule;
}

Rule with_utility(Rule rule, Utility consequent_utility) {
  rule.consequent_utility = consequent_utility;
  return rule;
}

}  // namespace

RuleTask::RuleTask(const Batch& batch, const RulesRequest& wanted)
    : request(wanted),
      reaches_by_gains(request.rank_by == RuleRanking::utility && request.k != no_count_limit),
      order(item_supports(batch), request.min_support,
            ItemFilter(batch.item_names, {{}, request.antecedent_any, {}})),
      baskets(batch, order.items_by_rank()),
      consequents(batch.item_names, request.consequent_any),
      signatures(request.with_redundant ? Vector<Signature>() : signatures_of(baskets)),
      promises_(order.size()) {
  for (Rank rank = 0; rank < order.size(); ++rank)
    set_promise(rank, reaches_by_gains ? turnover_limit : baskets.support_of(rank));
}

RuleSearch::RuleSearch(RuleTask& task, ItemStore& store)
    : task_(task),
      request_(task.request),
      baskets_(task.baskets),
      store_(store),
      order_{request_.rank_by},
      projection_(baskets_, Projection::Extent::all_ranks, task_.reaches_by_gains),
      redundancy_(baskets_, task.signatures),
      roles_(baskets_.item_count()),
      lead_places_(baskets_.item_count(), no_lead) {}

// Until it is added up, the consequent's utility is taken to be the highest.
Rule RuleSearch::draft(Rank consequent, Count support, Count antecedent_support,
                       size_t antecedent_size) const {
  return {.antecedent_size = static_cast<uint32_t>(antecedent_size),
          .consequent = task_.order.item_of(consequent),
          .support = support,
          .antecedent_support = antecedent_support,
          .consequent_support = baskets_.support_of(consequent),
          .consequent_utility = turnover_limit};
}

RuleSearch::Lead RuleSearch::empty_antecedent_lead(ColumnId column, Rank consequent) const {
  const Count support = baskets_.support_of(consequent);
  return {column, baskets_.basket_count() - support, support, baskets_.basket_count()};
}

// With the right items.
inline bool RuleSearch::could_place(const Rule& rule) const {
  const Rule* bar = board_->bar_for(rule.consequent);
  return (bar == nullptr || order_.by_measures(rule, *bar) <= 0) &&
         rule.confidence() >= request_.min_confidence &&
         rule.lift(baskets_.basket_count()) >= request_.min_lift;
}

bool RuleSearch::is_candidate(const Rule& rule, const Lead& inherited) const {
  return (request_.with_redundant || rule.confidence() > inherited.rival()) && could_place(rule);
}

// An item that takes no miss away makes every rule redundant that it joins later, and with no miss left all
// do.
bool RuleSearch::could_grow(const Rule& rule, const Lead& inherited) const {
  const Count misses = rule.antecedent_support - rule.support;
  return (request_.with_redundant || (misses > 0 && misses < inherited.misses)) &&
         could_place(outlook_of(rule));
}

void RuleSearch::search(Rank root, RulePass pass, RuleBoard& board) {
  pass_ = pass;
  board_ = &board;
  if (baskets_.support_of(root) < least_support()) task_.set_promise(root, RuleTask::hopeless);
  if (task_.promise_of(root) < pass.floor || !choose_columns(root)) return;
  projection_.open(root, column_ranks_);
  start_walk(root);
}

// Returns whether the root has any consequent.
bool RuleSearch::choose_columns(Rank root) {
  const bool may_grow = pass_.max_size > 2;
  const Utility least_gains = board_->least_gains();
  RuleReach promise = RuleTask::hopeless;
  bool has_consequent = false;
  column_ranks_.clear();
  for (const Rank rank : projection_.tally(root, least_support())) {
    checkpoint();
    Rule rule = draft(rank, projection_.tallied_support(rank), baskets_.support_of(root), 1);
    if (task_.reaches_by_gains) rule.consequent_utility = projection_.tallied_gains(rank);
    const RuleReach reach = task_.reaches_by_gains ? rule.consequent_utility : rule.support;
    uint8_t role = 0;
    if (reach >= least_gains && task_.consequents.has(rule.consequent)) {
      const Lead inherited = empty_antecedent_lead(0, rank);
      const bool grows = could_grow(rule, inherited);
      if (grows) promise = std::max(promise, reach);
      if (reach >= pass_.floor && ((grows && may_grow) || is_candidate(rule, inherited)))
        role = as_consequent;
    }
    has_consequent |= role != 0;
    if (may_grow && rank < root && task_.promise_of(rank) >= pass_.floor &&
        (task_.reaches_by_gains || reach >= pass_.floor))
      role |= in_antecedent;
    roles_[rank] = role;
    if (role != 0) column_ranks_.push_back(rank);
  }
  task_.set_promise(root, promise);
  if (has_consequent) std::ranges::sort(column_ranks_);
  return has_consequent;
}

// The root is extended like any other antecedent. Nothing is known of its siblings, so they get its own
// leads.
void RuleSearch::start_walk(Rank root) {
  if (levels_.empty()) levels_.push_back(std::make_unique<Level>());
  auto& [branches, leads] = *levels_[0];
  branches.clear();
  leads.clear();
  for (ColumnId column = 0; column < column_ranks_.size(); ++column) {
    const Rank rank = column_ranks_[column];
    if ((roles_[rank] & as_consequent) == 0) continue;
    consider(draft(rank, projection_.tallied_support(rank), baskets_.support_of(root), 1),
             empty_antecedent_lead(column, rank), leads);
  }
  if (leads.empty()) return;
  for (ColumnId column = 0; column < column_ranks_.size(); ++column)
    if ((roles_[column_ranks_[column]] & in_antecedent) != 0)
      branches.push_back({column, 0, static_cast<uint32_t>(leads.size())});
  extend(1, branches, leads);
}

// The projection's itemset is an antecedent of `depth` items with those leads. Its siblings have lower last
// items.
void RuleSearch::extend(size_t depth, std::span<const Branch> siblings, std::span<const Lead> leads) {
  if (depth == levels_.size()) levels_.push_back(std::make_unique<Level>());
  Level& level = *levels_[depth];
  level.branches.clear();
  level.leads.clear();
  for (uint32_t place = 0; place < leads.size(); ++place) lead_places_[leads[place].column] = place;
  for (const Branch sibling : siblings) branch_out(sibling, leads, *levels_[depth - 1], level);
  for (const Lead& lead : leads) lead_places_[lead.column] = no_lead;

  for (size_t at = 1; at < level.branches.size(); ++at) {
    projection_.push(level.branches[at].column);
    extend(depth + 1, std::span(level.branches).first(at), level.leads_of(level.branches[at]));
    projection_.pop();
  }
}

// Joins the antecedent and a sibling, for the consequents that are leads of both.
void RuleSearch::branch_out(Branch sibling, std::span<const Lead> own_leads, const Level& from, Level& to) {
  const auto least = std::max<uint64_t>(least_support(), task_.reaches_by_gains ? 0 : pass_.floor);
  const auto first_lead = static_cast<uint32_t>(to.leads.size());
  std::optional<Count> antecedent_support;  // once the sibling's item is pushed
  for (const Lead& others : from.leads_of(sibling)) {
    checkpoint();
    if (lead_places_[others.column] == no_lead || others.column == sibling.column) continue;
    if (!antecedent_support) antecedent_support = projection_.push(sibling.column);
    if (*antecedent_support < least) break;
    const Count support = projection_.support_with(others.column);
    if (support < least) continue;
    const Lead& own = own_leads[lead_places_[others.column]];
    Lead inherited = own.rival() >= others.rival() ? own : others;
    inherited.misses = std::min(own.misses, others.misses);
    consider(
        draft(projection_.rank_of(own.column), support, *antecedent_support, projection_.itemset().size()),
        inherited, to.leads);
  }
  if (antecedent_support) projection_.pop();
  if (to.leads.size() > first_lead)
    to.branches.push_back({sibling.column, first_lead, static_cast<uint32_t>(to.leads.size())});
}

// Offers a rule whose antecedent is the projection's itemset, and keeps it as a lead, if it deserves either.
void RuleSearch::consider(Rule rule, Lead inherited, Vector<Lead>& leads) {
  const bool may_place = is_candidate(rule, inherited);
  bool grows = rule.antecedent_size + 1 < pass_.max_size && could_grow(rule, inherited);
  const auto depends_on_utility = [&] {
    return task_.reaches_by_gains || !could_place(outlook_of(with_utility(rule, -turnover_limit)));
  };
  if (may_place || (grows && depends_on_utility())) {
    const auto [utility, gains] = projection_.earnings_of(inherited.column);
    if (task_.reaches_by_gains && gains < pass_.floor) return;
    if (may_place) offer(with_utility(rule, utility), inherited.column);
    // Where utility only breaks ties, it does so for larger rules that have just these baskets.
    grows = grows && could_place(outlook_of(with_utility(rule, task_.reaches_by_gains ? gains : utility)));
  }
  if (!grows) return;
  const Count misses = rule.antecedent_support - rule.support;
  leads.push_back(
      rule.confidence() > inherited.rival()
          ? Lead{inherited.column, misses, rule.support, rule.antecedent_support}
          : Lead{inherited.column, misses, inherited.rival_support, inherited.rival_antecedent_support});
}

void RuleSearch::offer(Rule rule, ColumnId column) {
  if (!could_place(rule)) return;
  const std::span<const Rank> ranks = projection_.itemset();
  std::ranges::transform(ranks, make_room(antecedent_, ranks.size()),
                         [&](Rank rank) { return task_.order.item_of(rank); });
  std::ranges::sort(antecedent_);
  rule.antecedent_items = antecedent_.data();
  const Rule* bar = board_->bar_for(rule.consequent);
  if (bar != nullptr && !order_(rule, *bar)) return;
  if (!request_.with_redundant &&
      redundancy_.is_redundant(ranks, projection_.rank_of(column), rule.confidence()))
    return;
  rule.antecedent_items = store_.keep(antecedent_).data();
  rule.utility = projection_.utility_with(column);
  board_->add(rule);
}

}  // namespace itemsets
