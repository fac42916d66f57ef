// The depth-first search for rules. It walks over antecedents, each from its highest rank, the root, and
// carries along the consequents for which a larger antecedent could still place.
#pragma once

#include "core/constraints/search_order.hpp"
#include "core/frequent/projection.hpp"
#include "core/rules/redundancy.hpp"
#include "core/rules/rule_board.hpp"

namespace itemsets {

// A figure of a rule that no larger antecedent raises: the consequent's gains when ranking by utility, and
// otherwise the support.
using RuleReach = int64_t;

// What all threads share.
class RuleTask {
 public:
  static constexpr RuleReach hopeless = -1;

  RuleTask(const Batch& batch, const RulesRequest& wanted);

  // A bound on the reach of the rules of three or more items that have this item in their antecedent and can
  // still place. It falls as the search learns.
  RuleReach promise_of(Rank rank) const { return promises_[rank].load(std::memory_order_relaxed); }
  void set_promise(Rank rank, RuleReach reach) { promises_[rank].store(reach, std::memory_order_relaxed); }

  const RulesRequest& request;
  const bool reaches_by_gains;
  const SearchOrder order;
  const RankedBaskets baskets;
  const ItemChoice consequents;
  const Vector<Signature> signatures;  // unless redundant rules are wanted

 private:
  Vector<std::atomic<RuleReach>> promises_;
};

// The rules that one pass over the roots looks for.
struct RulePass {
  uint32_t max_size;
  RuleReach floor;
};

// One thread's.
class RuleSearch {
 public:
  RuleSearch(RuleTask& task, ItemStore& store);

  // Adds to the board the pass's rules with that root that can place.
  void search(Rank root, RulePass pass, RuleBoard& board);

 private:
  // A consequent for which it is worth extending an antecedent.
  struct Lead {
    ColumnId column;
    Count misses;  // baskets with the antecedent and without the consequent
    // The most confident rule known for this antecedent or a part of it.
    Count rival_support;
    Count rival_antecedent_support;

    Fraction rival() const { return {rival_support, rival_antecedent_support}; }
  };
  // An antecedent, by its last item, and where its leads lie.
  struct Branch {
    ColumnId column;
    uint32_t first_lead;
    uint32_t end_lead;
  };
  // Antecedents that differ only in their last items, which ascend.
  struct Level {
    Vector<Branch> branches;
    Vector<Lead> leads;

    std::span<const Lead> leads_of(Branch branch) const {
      return {leads.data() + branch.first_lead, leads.data() + branch.end_lead};
    }
  };

  Rule draft(Rank consequent, Count support, Count antecedent_support, size_t antecedent_size) const;
  Lead empty_antecedent_lead(ColumnId column, Rank consequent) const;
  uint64_t least_support() const { return std::max<uint64_t>(request_.min_support, board_->least_support()); }
  bool could_place(const Rule& rule) const;
  bool is_candidate(const Rule& rule, const Lead& inherited) const;
  bool could_grow(const Rule& rule, const Lead& inherited) const;
  bool choose_columns(Rank root);
  void start_walk(Rank root);
  void extend(size_t depth, std::span<const Branch> siblings, std::span<const Lead> leads);
  void branch_out(Branch sibling, std::span<const Lead> own_leads, const Level& from, Level& to);
  void consider(Rule rule, Lead inherited, Vector<Lead>& leads);
  void offer(Rule rule, ColumnId column);

  RuleTask& task_;
  const RulesRequest& request_;
  const RankedBaskets& baskets_;
  ItemStore& store_;
  RuleOrder order_;
  Projection projection_;
  RedundancyTest redundancy_;

  RulePass pass_{};
  RuleBoard* board_ = nullptr;
  Vector<Rank> column_ranks_;
  Vector<uint8_t> roles_;  // by rank, for those that have a column
  Vector<std::unique_ptr<Level>> levels_;
  Vector<uint32_t> lead_places_;  // by column, among the leads of the antecedent that is being extended
  Vector<ItemId> antecedent_;
};

}  // namespace itemsets
