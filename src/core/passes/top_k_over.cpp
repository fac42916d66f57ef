// The top-k in passes. A node with many baskets is searched by its sums, one level after another; the baskets
// of one with few are gathered, and left to the engine.
#include <map>

#include "core/baskets/lists.hpp"
#include "core/passes/best_itemsets.hpp"
#include "core/passes/forecast.hpp"
#include "core/passes/over.hpp"

namespace itemsets::passes {
namespace {

// A sampled line is held several times over, and mined.
constexpr size_t memory_per_sampled_line = 512;
// A node with no more baskets than this is always gathered: its itemsets may be too many to sum one by one.
constexpr Count few_baskets = 64;
// So is one that fits and has this many children to wait for, which would each bring its long baskets again.
constexpr size_t many_children = 8;
// Other nodes are if they turn out to be small. Across a network they get one line in so many, all together.
constexpr size_t lines_per_gathered_line = 256;
// After a guess that left fewer than k itemsets, the next is this many times lower.
constexpr Utility guess_step = 4;
constexpr int most_guesses = 3;

class Search {
 public:
  Search(Passes& passes, const Census& census, const Scope& scope, const Goal& goal)
      : passes_(passes),
        census_(census),
        scope_(scope),
        goal_(goal),
        filter_(census.names, {scope.containing, std::nullopt, {}}),
        order_(census.supports(), goal.min_support, filter_),
        forecast_(census, order_, scope, goal),
        best_(goal) {}

  Vector<Itemset> run() {
    if (filter_.required().size() > scope_.max_size) return {};
    if (filter_.required().empty() && !goal_.closed)
      for (Rank rank = 0; rank < order_.size(); ++rank) {
        const ItemTotals& item = census_.items[order_.item_of(rank)];
        offer({&rank, 1}, item.utility, item.support);
      }
    // A guess that leaves k itemsets has lost none that place.
    guess_ = scope_.max_size > 1 ? forecast_.threshold() : 0;
    for (int guesses = 1;; ++guesses) {
      frontier_.emplace(census_, order_, filter_, threshold());
      while (!frontier_->is_empty()) run_pass();
      if (best_.threshold() >= guess_) return best_.in_order();
      guess_ = guesses < most_guesses ? guess_ / guess_step : 0;
    }
  }

 private:
  Utility threshold() const { return std::max(best_.threshold(), guess_); }
  bool may_place(Utility reach, size_t size) const {
    return size <= scope_.max_size && reach >= guess_ &&
           best_.may_place(reach, std::max<size_t>(size, scope_.min_size));
  }
  // Only its own visit tells whether a prefix is closed, or what the required items earn.
  bool is_promising(const Branch& branch) const {
    const bool lists_prefix = goal_.closed || branch.column == Branch::whole;
    return may_place(branch.reach, branch.prefix_size() + (lists_prefix ? 0 : 1)) &&
           (lists_prefix || !branch.columns().empty());
  }

  uint64_t most_gathered_lines() const {
    return passes_.table_bytes() * 3 / 4 / TaskCounter::bytes_per_gathered_line;
  }

  void offer(std::span<const Rank> ranks, Utility utility, Count support);
  void run_pass();
  Vector<Branch> take_branches(TaskCounter::Order& order, size_t& bytes);
  std::optional<size_t> likely_task_for(const Branch& branch) const;
  void visit(Branch branch);
  void expand(const Branch& branch, size_t number);
  bool folds_closure(const Branch& branch, const TaskSums& sums);
  // False if memory is too short, which leaves the node to its sums.
  bool mines(std::span<const Rank> prefix, GatheredBaskets baskets);

  Passes& passes_;
  const Census& census_;
  const Scope& scope_;
  const Goal& goal_;
  ItemFilter filter_;
  SearchOrder order_;
  Forecast forecast_;
  BestItemsets best_;
  Utility guess_ = 0;
  std::optional<Frontier> frontier_;

  // Of the last pass.
  std::unique_ptr<TaskCounter> counter_;
  std::map<std::span<const Rank>, size_t, decltype(std::ranges::lexicographical_compare),
           CountingAllocator<std::pair<const std::span<const Rank>, size_t>>>
      likely_tasks_;
};

void Search::offer(std::span<const Rank> ranks, Utility utility, Count support) {
  if (ranks.size() >= scope_.min_size && ranks.size() <= scope_.max_size && support >= goal_.min_support &&
      utility >= guess_ / guess_step && best_.may_place(utility, ranks.size()))
    best_.offer({order_.items_of(ranks), utility, support});
}

// Takes what it uses from `bytes`.
Vector<Branch> Search::take_branches(TaskCounter::Order& order, size_t& bytes) {
  constexpr size_t bytes_per_line = TaskCounter::bytes_per_gathered_line;
  const size_t kept_for_later = bytes / 4;
  Vector<Branch> branches;
  while (!frontier_->is_empty()) {
    checkpoint();
    Branch branch = frontier_->pop();
    if (!is_promising(branch)) continue;
    Task task = frontier_->task_for(
        branch, order.threshold,
        branch.is_root() ? forecast_.likely_columns(branch, order.threshold) : Vector<Rank>());
    if (branch.prefix_size() == scope_.max_size) task = {std::move(task.prefix), {}};
    if (branch.is_to_gather) task.most_gathered_lines = branch.lines;
    if (task.bucket_count == 0 && branch.support <= few_baskets && !branch.is_to_gather)
      task.most_gathered_lines = std::min(branch.lines, most_gathered_lines());
    const size_t cost = TaskCounter::bytes_for(task) + task.columns.size() * Frontier::bytes_per_column;
    if (!branches.empty() && cost + kept_for_later > bytes) {
      frontier_->push(std::move(branch));
      break;
    }
    bytes -= std::min(cost, bytes);
    branches.push_back(std::move(branch));
    order.tasks.push_back(std::move(task));
  }

  size_t lines = bytes / 2 / bytes_per_line;
  if (passes_.is_remote()) lines = std::min<size_t>(lines, order.line_count / lines_per_gathered_line);
  for (auto&& [branch, task] : std::views::zip(branches, order.tasks)) {
    // The sums of a node's last level settle it as well.
    if (branch.is_root() || task.most_gathered_lines > 0 ||
        (task.prefix.size() + 1 >= scope_.max_size && !goal_.closed))
      continue;
    const uint64_t allowed = std::min(branch.lines, lines / branches.size());
    if (allowed < uint64_t{branch.support} * task.prefix.size()) continue;
    task.most_gathered_lines = allowed;
    bytes -= allowed * bytes_per_line;
  }
  return branches;
}

void Search::run_pass() {
  TaskCounter::Order order{{},    scope_.min_size, scope_.max_size,     goal_.closed,
                           false, threshold(),     census_.line_count()};
  size_t bytes = passes_.table_bytes();
  const Vector<Branch> branches = take_branches(order, bytes);
  if (branches.empty()) return;
  const auto list_their_items = [&] {
    order.items = goal_.closed
                      ? list_all_items(census_, order_.items_by_rank())
                      : list_items(census_, order_.items_by_rank(), frontier_->ranks_for(order.tasks));
  };
  list_their_items();
  forecast_.add_likely_tasks(order, bytes);
  forecast_.add_likely_winners(order.tasks);
  list_their_items();
  counter_ = passes_.run<TaskCounter>(std::move(order), Phase::searching);

  const Vector<Task>& tasks = counter_->tasks();
  for (size_t task = branches.size(); task < tasks.size(); ++task) {
    likely_tasks_.emplace(tasks[task].prefix, task);
    const TaskSums& sums = counter_->sums_of(task);
    if (sums.closure.size() <= tasks[task].prefix.size())
      offer(tasks[task].prefix, sums.utility, sums.support);
  }
  const size_t settled = frontier_->size();
  for (const auto& [task, branch] : std::views::enumerate(branches))
    if (is_promising(branch) && !frontier_->retries_root(branch, *counter_, task, threshold()))
      expand(branch, task);
  frontier_->sort_from(settled);
  likely_tasks_.clear();
  counter_.reset();
}

// Sums over more columns than are needed serve too, with looser bounds.
std::optional<size_t> Search::likely_task_for(const Branch& branch) const {
  const auto likely = likely_tasks_.find(branch.prefix());
  if (likely == likely_tasks_.end() ||
      !std::ranges::includes(counter_->tasks()[likely->second].columns, branch.columns()))
    return std::nullopt;
  return likely->second;
}

void Search::visit(Branch branch) {
  if (!is_promising(branch)) return;
  if (const std::optional<size_t> task = likely_task_for(branch)) return expand(branch, *task);
  frontier_->push(std::move(branch));
}

void Search::expand(const Branch& branch, size_t number) {
  checkpoint();
  const Task& task = counter_->tasks()[number];
  TaskSums& sums = counter_->sums_of(number);
  if (sums.support < goal_.min_support) return;
  if (sums.gathered && mines(task.prefix, std::move(*sums.gathered))) return;
  if (goal_.closed && folds_closure(branch, sums)) return;
  offer(task.prefix, sums.utility, sums.support);

  const size_t size = task.prefix.size() + 1;
  const auto is_column = [&](Rank rank) { return std::ranges::binary_search(branch.columns(), rank); };
  Vector<Rank> itemset = task.prefix;
  itemset.push_back(0);
  for (const auto& [rank, cell] : std::views::zip(task.columns, sums.cells)) {
    itemset.back() = rank;
    if (!goal_.closed) offer(itemset, cell.utility, cell.support);
  }

  Fork fork{task.prefix, {}};
  Vector<const Cell*> cells;
  for (const auto& [rank, cell] : std::views::zip(task.columns, sums.cells)) {
    if (cell.support < goal_.min_support || !may_place(cell.reach, size) || !is_column(rank)) continue;
    fork.columns.push_back(rank);
    cells.push_back(&cell);
  }
  const auto shared = shared_fork(std::move(fork));
  Vector<Branch> children;
  size_t waiting_count = 0;
  uint64_t lines = uint64_t{sums.support} * task.prefix.size();
  for (uint32_t column = cells.size(); column-- > 0;) {
    const Cell& cell = *cells[column];
    lines += cell.support;
    Branch child{shared, column, cell.support,
                 goal_.closed ? std::max(cell.utility, cell.subtree_reach) : cell.subtree_reach,
                 goal_.closed ? sums.basket_lines : cell.earlier_lines + uint64_t{cell.support} * size};
    if (!is_promising(child)) continue;
    waiting_count += likely_task_for(child) ? 0 : 1;
    children.push_back(std::move(child));
  }
  if (goal_.closed) lines = sums.basket_lines;
  if (waiting_count >= many_children && lines <= most_gathered_lines() && !branch.is_to_gather)
    return frontier_->push({shared, Branch::whole, sums.support, branch.reach, lines, true});
  for (Branch& child : children) visit(std::move(child));
}

// An item that is in all of a node's baskets is in each of its closed itemsets. So it joins the prefix, and
// if it is no column the node has none. Returns whether there is such an item.
bool Search::folds_closure(const Branch& branch, const TaskSums& sums) {
  if (sums.closure.size() <= branch.prefix_size()) return false;
  Fork fork{sums.closure | std::views::reverse | std::ranges::to<Vector<Rank>>(), {}};
  std::ranges::set_difference(branch.columns(), sums.closure, std::back_inserter(fork.columns));
  if (branch.columns().size() - fork.columns.size() == sums.closure.size() - branch.prefix_size())
    visit({shared_fork(std::move(fork)), Branch::whole, sums.support, branch.reach, branch.lines});
  return true;
}

// Items are named by their ids, so that the engine breaks ties as the answer does.
bool Search::mines(std::span<const Rank> prefix, GatheredBaskets baskets) {
  Batch draft;
  draft.starts = starts_from_sizes(baskets.sizes, max_lines);
  require_fitting(!baskets.sizes.empty() && draft.starts.back() == baskets.ranks.size() &&
                  baskets.ranks.size() == baskets.utilities.size() &&
                  !std::ranges::contains(baskets.sizes, 0U));
  Names ids(NameKind::integer);
  for (const Rank rank : baskets.ranks) {
    require_fitting(rank < order_.size());
    ids.push_back({order_.item_of(rank), {}});
  }
  Ranking ranking = rank_names(ids, true);
  draft.keys =
      Names(std::views::iota(int64_t{0}, std::ssize(baskets.sizes)) | std::ranges::to<Vector<int64_t>>());
  draft.item_names = std::move(ranking.distinct);
  draft.items = std::move(ranking.rank_of);
  draft.utilities = std::move(baskets.utilities);

  Scope scope{Algorithm::engine, scope_.min_size, scope_.max_size, {}, {}};
  for (const Rank rank : prefix) scope.containing.push_back(std::to_string(order_.item_of(rank)));
  Goal goal = goal_;
  goal.min_utility = threshold();
  std::optional<Answer> answer = mined_if_it_fits(canonical(std::move(draft)), std::move(scope), goal);
  if (!answer) return false;
  for (Itemset& itemset : answer->itemsets) {
    for (ItemId& item : itemset.items) item = answer->item_names[item].order;
    best_.offer(std::move(itemset));
  }
  return true;
}

}  // namespace

Answer top_k_over(Passes& passes, const Scope& scope, const GoalFor& goal_for) {
  const Census census =
      passes.take_census({scope.max_size, false, {passes.memory() / memory_per_sampled_line, true}},
                         Passes::Unit::as_stored, scope.excluding);
  const Goal goal = goal_for(census.decimals, census.basket_count());
  return {goal.k == 0 ? Vector<Itemset>() : Search(passes, census, scope, goal).run(),
          census.names,
          census.supports(),
          census.basket_count(),
          census.total_utility(),
          census.decimals};
}

}  // namespace itemsets::passes
