// Passes of sums find the itemsets whose gains may score enough, and passes of probes score them.
#include "core/passes/contender_search.hpp"

#include "core/baskets/lists.hpp"

namespace itemsets::passes {
namespace {

// A score is a float, and may be rounded up past the utility that it comes from.
constexpr double rounding = 1e-6;

class ContenderSearch {
 public:
  ContenderSearch(BundleGround& ground, Admitted admitted, size_t count)
      : ground_(ground),
        request_(ground.request),
        admitted_(admitted),
        count_(count),
        frontier_(ground.census, ground.order, ground.filter, 1) {}

  Field run() && {
    while (!frontier_.is_empty() || !leads_.empty()) {
      const bool are_many = leads_.size() * sizeof(Lead) > ground_.passes.table_bytes() / 4;
      if (!leads_.empty() && (floor_ == 0 || are_many || frontier_.is_empty())) {
        follow_leads();
      } else {
        run_pass();
      }
    }
    field_.cut = std::max(field_.cut, floor_);
    return std::move(field_);
  }

 private:
  // The prefix of a branch, whose reach is here its own gains.
  struct Lead {
    Branch branch;
    float bound;
  };

  Utility threshold() const { return std::max<Utility>(static_cast<Utility>(floor_ * (1 - rounding)), 1); }
  bool may_score(Utility gains, Count support, double chance_share) const {
    const float bound = score_of(gains, support, chance_share);
    return bound > 0 && bound >= floor_ && (admitted_ == Admitted::any || !is_weak(chance_share));
  }
  void add_lead(const Branch& branch, double chance_share);
  void run_pass();
  void expand(const Branch& branch, const Task& task, TaskSums& sums);
  void follow_leads();

  BundleGround& ground_;
  const BundlesRequest& request_;
  Admitted admitted_;
  size_t count_;
  Frontier frontier_;
  Vector<Lead> leads_;
  size_t follow_count_ = 0;
  Field field_;
  float floor_ = 0;  // the least score of a full field
};

void ContenderSearch::add_lead(const Branch& branch, double chance_share) {
  if (branch.prefix_size() >= std::max<size_t>({request_.min_size, ground_.order.least_size(), 2}) &&
      may_score(branch.reach, branch.support, chance_share))
    leads_.push_back({branch, score_of(branch.reach, branch.support, chance_share)});
}

void ContenderSearch::run_pass() {
  TaskCounter::Order order{{},   request_.min_size, request_.max_size,          false,
                           true, threshold(),       ground_.census.line_count()};
  Vector<Branch> branches;
  for (size_t bytes = 0; !frontier_.is_empty() && bytes <= ground_.passes.table_bytes();) {
    checkpoint();
    Branch branch = frontier_.pop();
    if (!may_score(branch.reach, branch.support, 0) || ground_.shares_too_much(branch.prefix())) continue;
    const Task& task = order.tasks.emplace_back(frontier_.task_for(branch, order.threshold));
    bytes += TaskCounter::bytes_for(task) + task.columns.size() * (Frontier::bytes_per_column + sizeof(Lead));
    branches.push_back(std::move(branch));
  }
  if (branches.empty()) return;
  order.items = ground_.prober.list_with_bundles(frontier_.ranks_for(order.tasks));
  const auto counter = ground_.passes.run<TaskCounter>(std::move(order), Phase::searching);
  const size_t settled = frontier_.size();
  for (const auto& [task, branch] : std::views::enumerate(branches))
    if (!frontier_.retries_root(branch, *counter, task, threshold()))
      expand(branch, counter->tasks()[task], counter->sums_of(task));
  frontier_.sort_from(settled);
}

// A column stays if it passes the one split that its sums can test: the prefix against the item.
void ContenderSearch::expand(const Branch& branch, const Task& task, TaskSums& sums) {
  checkpoint();
  if (branch.column == Branch::whole)
    add_lead({branch.fork, Branch::whole, sums.support, branch.reach, 0}, 0);
  if (task.prefix.size() >= request_.max_size) return;
  sums.class_supports.resize(ground_.class_sizes.size(), 0);
  Fork fork{task.prefix, {}};
  Vector<std::pair<const Cell*, double>> cells;  // each with its least chance share
  for (const auto& [rank, cell] : std::views::zip(task.columns, sums.cells)) {
    if (cell.fresh_support < request_.min_support || !may_score(cell.reach, cell.support, 0)) continue;
    const Overlap overlap =
        overlap_of(sums.class_supports, ground_.class_supports_of(rank), ground_.class_sizes);
    if (!ground_.test.passes(cell.support, overlap)) continue;
    fork.columns.push_back(rank);
    cells.emplace_back(&cell, overlap.expected / cell.support);
  }
  const auto shared = shared_fork(std::move(fork));
  for (uint32_t column = 0; column < cells.size(); ++column) {
    if (shared->columns[column] < ground_.order.least_rank_at(task.prefix.size())) continue;
    const auto [cell, chance_share] = cells[column];
    add_lead({shared, column, cell->support, cell->utility, 0}, chance_share);
    if (column > 0 && task.prefix.size() + 1 < request_.max_size &&
        may_score(cell->subtree_reach, cell->support, 0))
      frontier_.push({shared, column, cell->support, cell->subtree_reach, 0});
  }
}

// Takes the best leads, a few at first to get a floor, and then as many as fit.
void ContenderSearch::follow_leads() {
  constexpr size_t growth = 8;
  std::erase_if(leads_, [&](const Lead& lead) { return lead.bound < floor_; });
  sort_with_checkpoints(leads_, [](const Lead& one, const Lead& other) { return one.bound < other.bound; });
  follow_count_ = std::min(std::max(follow_count_, count_), leads_.size()) * growth;
  Vector<Vector<Rank>> itemsets;
  Vector<Utility> gains;
  for (size_t bytes = 0;
       !leads_.empty() && itemsets.size() < follow_count_ && bytes <= ground_.passes.table_bytes();
       leads_.pop_back()) {
    Vector<Rank> itemset = leads_.back().branch.prefix();
    if (ground_.shares_too_much(itemset)) continue;
    bytes += ProbeCounter::bytes_per_probe << std::min(itemset.size(), max_split_size);
    itemsets.push_back(std::move(itemset));
    gains.push_back(leads_.back().branch.reach);
  }
  Vector<Contender> found =
      real_ones(ground_, itemsets, [&](size_t place, Count support, double chance_share) {
        return may_score(gains[place], support, chance_share);
      });
  score(ground_, found);

  Vector<Contender>& field = field_.contenders;
  field.append_range(std::views::as_rvalue(found));
  std::ranges::sort(field, [](const Contender& one, const Contender& other) {
    return one.candidate.beats(other.candidate);
  });
  for (; field.size() > count_; field.pop_back()) field_.cut = std::max(field_.cut, field.back().ceiling);
  if (field.size() == count_) floor_ = std::max(field.back().candidate.score, 0.0F);
}

}  // namespace

Field best_contenders(BundleGround& ground, Admitted admitted, size_t count) {
  return ContenderSearch(ground, admitted, count).run();
}

}  // namespace itemsets::passes
