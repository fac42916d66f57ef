#include "core/passes/frontier.hpp"

namespace itemsets::passes {
namespace {

// So that the usual bucket stays this many times below the threshold.
constexpr double bucket_slack = 4;
constexpr size_t least_buckets = 16;

}  // namespace

Vector<Rank> Branch::prefix() const {
  Vector<Rank> ranks = fork->prefix;
  if (column != whole)
    ranks.insert(std::ranges::upper_bound(ranks, fork->columns[column], std::greater()),
                 fork->columns[column]);
  return ranks;
}

std::shared_ptr<const Fork> shared_fork(Fork fork) {
  return std::allocate_shared<Fork>(CountingAllocator<Fork>(), std::move(fork));
}

Frontier::Frontier(const Census& census, const SearchOrder& order, const ItemFilter& filter,
                   Utility threshold)
    : census_(census), order_(order) {
  if (order.size() == 0) return;
  const Rank free_count = order.size() - filter.required().size();
  for (Rank rank = 0; rank < free_count; ++rank)
    if (totals_of(rank).reach >= threshold) promising_.push_back(rank);
  const auto fork = shared_fork(
      {std::views::iota(free_count, order.size()) | std::views::reverse | std::ranges::to<Vector<Rank>>(),
       promising_});
  const auto push_for = [&](uint32_t column, Rank rank) {
    push({fork, column, totals_of(rank).support, totals_of(rank).reach, totals_of(rank).basket_lines});
  };
  if (!fork->prefix.empty()) {
    push_for(Branch::whole, fork->prefix[0]);
    return;
  }
  // The best sellers come first: they have the fewest columns, and raise the threshold the most.
  for (uint32_t column = promising_.size(); column-- > 0;)
    if (promising_[column] >= order.least_rank_at(0)) push_for(column, promising_[column]);
}

Branch Frontier::pop() {
  Branch branch = std::move(waiting_.back());
  waiting_.pop_back();
  return branch;
}

void Frontier::sort_from(size_t settled) {
  std::ranges::sort(waiting_ | std::views::drop(settled), [](const Branch& one, const Branch& other) {
    checkpoint();
    return one.reach < other.reach;
  });
}

Task Frontier::task_for(const Branch& branch, Utility threshold, std::span<const Rank> likely_columns) const {
  Task task{branch.prefix(), {}};
  const double all_pairs_reach =
      static_cast<double>(branch.reach) * static_cast<double>(branch.lines) / branch.support;
  const double buckets = std::max<double>({bucket_slack * all_pairs_reach / static_cast<double>(threshold),
                                           2.0 * likely_columns.size(), least_buckets});
  // A column takes as much memory as so many buckets.
  constexpr size_t buckets_per_column = 16;
  if (!branch.is_root() || threshold == 1 ||
      branch.columns().size() <= 2 * likely_columns.size() + buckets_per_column) {
    task.columns.assign_range(branch.columns());
  } else {
    task.columns.assign_range(likely_columns);
    task.bucket_count = std::bit_ceil(static_cast<uint32_t>(std::min<double>(buckets, task.prefix[0])));
  }
  return task;
}

bool Frontier::retries_root(const Branch& root, TaskCounter& counter, size_t task, Utility threshold) {
  const Task& tried = counter.tasks()[task];
  const auto reaches = [&](Rank rank) { return counter.bucket_reach(task, rank) >= threshold; };
  if (std::ranges::none_of(std::views::iota(0U, tried.bucket_count), reaches)) return false;
  Fork fork{tried.prefix, {}};
  std::ranges::copy_if(root.columns(), std::back_inserter(fork.columns), [&](Rank rank) {
    return std::ranges::binary_search(tried.columns, rank) || reaches(rank);
  });
  if (fork.columns.size() == tried.columns.size()) return false;
  push({shared_fork(std::move(fork)), Branch::whole, root.support, root.reach, root.lines});
  return true;
}

Vector<uint8_t> Frontier::ranks_for(std::span<const Task> tasks) const {
  Vector<uint8_t> marks(order_.size(), 0);
  Rank bucket_end = 0;
  for (const Task& task : tasks) {
    checkpoint();
    for (const Vector<Rank>* ranks : {&task.prefix, &task.columns})
      for (const Rank rank : *ranks) marks[rank] = 1;
    if (task.bucket_count > 0) bucket_end = std::max(bucket_end, task.prefix[0]);
  }
  for (const Rank rank : promising_) marks[rank] |= rank < bucket_end ? 1 : 0;
  return marks;
}

}  // namespace itemsets::passes
