#include "core/passes/forecast.hpp"

#include "core/runtime/error.hpp"
#include "core/topk/miner.hpp"
#include "core/window/reach.hpp"

namespace itemsets::passes {
namespace {

// A guess that is too high costs a second search, and one that is too low only a wider one.
constexpr double threshold_margin = 0.85;
// A missing column spoils its task's sums, while a spare one costs little.
constexpr double column_margin = 0.6;
// Fewer sampled baskets than this say little, and such a node is better gathered once it is known to matter.
constexpr Count least_telling_support = 4;
// Likely tasks may cost a pass about so many visits for each line.
constexpr size_t visits_per_line = 4;

Utility scaled(Utility utility, double share) {
  return static_cast<Utility>(static_cast<double>(utility) * share);
}

// The sample in the census's unit, with all the census's items.
Batch sample_by_census(const Census& census) {
  Batch sample = census.sample;
  Vector<ItemId> ids(sample.item_names.size());
  for_each_step(ids.size(),
                [&](size_t item) { ids[item] = census.names.find(sample.item_names[item]).value_or(0); });
  for_each_step(sample.line_count(), [&](size_t line) {
    sample.items[line] = ids[sample.items[line]];
    sample.utilities[line] *= powers_of_ten[census.decimals - sample.decimals];
  });
  sample.item_names = census.names;
  return sample;
}

}  // namespace

std::optional<Answer> mined_if_it_fits(const Batch& batch, Scope scope, const Goal& goal) {
  return if_it_fits([&] {
    const Bytes bytes = encode(batch);
    Miner miner;
    miner.load(Value(bytes), std::move(scope));
    return miner.search(goal);
  });
}

Forecast::Forecast(const Census& census, const SearchOrder& order, const Scope& scope, const Goal& goal)
    : census_(census), order_(order), scope_(scope), goal_(goal) {}

Utility Forecast::threshold() {
  const Batch& sample = census_.sample;
  if (sample.basket_count() == 0 || goal_.k == no_count_limit) return 0;
  const double share = static_cast<double>(sample.basket_count()) / census_.basket_count();
  const auto min_support = static_cast<uint64_t>(static_cast<double>(goal_.min_support) * share);
  const Answer answer =
      mined_if_it_fits(
          sample, {Algorithm::engine, scope_.min_size, scope_.max_size, scope_.containing, {}},
          {.k = goal_.k,
           .min_support = std::max(min_support, std::min<uint64_t>(goal_.min_support, least_telling_support)),
           .closed = goal_.closed})
          .value_or(Answer());
  for (const Itemset& itemset : answer.itemsets) {
    Vector<Rank> ranks;
    for (const ItemId item : itemset.items)
      ranks.push_back(order_.rank_of(census_.names.find(answer.item_names[item]).value_or(0)));
    std::ranges::sort(ranks, std::greater());
    if (ranks[0] != no_rank) winners_.push_back(std::move(ranks));
  }
  if (answer.itemsets.size() < goal_.k) return 0;
  return scaled(rescaled({answer.itemsets.back().utility, answer.decimals}, census_.decimals),
                threshold_margin);
}

Vector<Rank> Forecast::likely_columns(const Branch& root, Utility threshold) {
  if (!baskets_) {
    baskets_.emplace(sample_by_census(census_), order_.items_by_rank());
    reaches_.assign(order_.size(), 0);
  }
  const Rank* ranks = baskets_->ranks();
  const Utility* utilities = baskets_->utilities();
  const std::span<const Sale> sales = baskets_->sales_of(root.fork->columns[root.column]);
  for (const auto [basket, own] : sales) {
    checkpoint();
    Reach earlier;
    for (uint32_t line = baskets_->first_line(basket); line < own; ++line) earlier.add(utilities[line]);
    const Utility reach = std::max<Utility>(utilities[own] + earlier.of(scope_.max_size - 1), 0);
    for (uint32_t line = baskets_->first_line(basket); line < own; ++line) reaches_[ranks[line]] += reach;
  }
  Vector<Rank> columns;
  const Utility least = std::max<Utility>(scaled(threshold, column_margin), 1);
  for (const auto [basket, own] : sales)
    for (const Rank rank : std::span(ranks + baskets_->first_line(basket), ranks + own))
      if (std::exchange(reaches_[rank], 0) >= least && std::ranges::binary_search(root.columns(), rank))
        columns.push_back(rank);
  std::ranges::sort(columns);
  return columns;
}

void Forecast::add_likely_winners(Vector<Task>& tasks) {
  std::ranges::sort(winners_);
  Vector<uint8_t> has_task(winners_.size(), 0);
  for (const Task& task : tasks)
    if (const auto same = std::ranges::equal_range(winners_, task.prefix); !same.empty())
      has_task[same.begin() - winners_.begin()] = 1;
  for (auto&& [winner, is_there] : std::views::zip(winners_, has_task))
    if (is_there == 0) tasks.push_back({std::move(winner), {}});
  winners_.clear();
}

void Forecast::add_likely_tasks(TaskCounter::Order& order, size_t bytes) const {
  size_t visits = visits_per_line * census_.sample.line_count();
  for (size_t first = 0, end = order.tasks.size(); first < end;
       first = std::exchange(end, order.tasks.size())) {
    TaskCounter::Order level{order.items, order.min_size, order.max_size};
    for (const Task& task : std::span(order.tasks).subspan(first))
      if (task.prefix.size() + 1 < order.max_size && task.columns.size() > 1)
        level.tasks.push_back({task.prefix, task.columns});
    if (level.tasks.empty()) return;
    TaskCounter counter(std::move(level));
    counter.add(census_.sample);

    for (const auto& [number, task] : std::views::enumerate(counter.tasks())) {
      auto fork = std::make_shared<Fork>(task.prefix, Vector<Rank>());
      for (const auto& [rank, cell] : std::views::zip(task.columns, counter.sums_of(number).cells)) {
        if (cell.reach < scaled(order.threshold, column_margin)) continue;
        fork->columns.push_back(rank);
        if (cell.subtree_reach < order.threshold || cell.support < least_telling_support) continue;
        const Branch branch{fork, static_cast<uint32_t>(fork->columns.size() - 1), 0, 0, 0};
        Task child{branch.prefix(), {std::from_range, branch.columns()}};
        const size_t cost = TaskCounter::bytes_for(child) + child.columns.size() * Frontier::bytes_per_column;
        if (cost > bytes || cell.support > visits) return;
        bytes -= cost;
        visits -= cell.support;
        order.tasks.push_back(std::move(child));
      }
    }
  }
}

}  // namespace itemsets::passes
