#include "core/passes/counters/tasks.hpp"

#include "core/baskets/lists.hpp"
#include "core/window/reach.hpp"

namespace itemsets::passes {
namespace {

// A bucket counts in units of which the threshold has this many bits, and stops counting soon above.
constexpr int threshold_bits = 28;
constexpr uint32_t full_bucket = 1U << 30;

// A part sends its buckets in steps of this fraction of its share of the threshold, and no fewer than
// `least_steps`. Most are then equal, and all the parts together overstate one by at most half the threshold.
constexpr double steps_per_share = 8;
constexpr uint32_t least_steps = 4;

uint32_t with_added(uint32_t reach, uint64_t added) { return std::min<uint64_t>(reach + added, full_bucket); }

}  // namespace

uint32_t TaskCounter::slot_count_for(const Task& task) {
  return task.bucket_count > 0 ? task.bucket_count : std::bit_ceil(2 * task.columns.size() + 1);
}

size_t TaskCounter::bytes_for(const Task& task) {
  constexpr size_t bytes_per_trie_node = 64;
  return sizeof(Task) + sizeof(TaskSums) + sizeof(Table) + task.prefix.size() * bytes_per_trie_node +
         task.columns.size() * (sizeof(Cell) + 2 * sizeof(Rank)) + slot_count_for(task) * sizeof(Slot) +
         task.most_gathered_lines * bytes_per_gathered_line;
}

TaskCounter::TaskCounter(Order order)
    : order_(std::move(order)),
      unit_bits_(std::max(std::bit_width(static_cast<uint64_t>(order_.threshold)) - threshold_bits, 0)),
      lines_(order_.items),
      prefixes_(lines_.rank_count()),
      sums_(order_.tasks.size()),
      hits_(order_.items.names.size() + 1),
      reach_before_(order_.items.names.size()) {
  size_t slot_count = 0;
  size_t link_count = 0;
  tables_.reserve(sums_.size());
  for (const Task& task : order_.tasks) {
    prefixes_.add(task.prefix);
    require_fitting(
        order_.threshold > 0 && task.prefix.size() <= order_.max_size &&
        (task.bucket_count == 0 || (task.prefix.size() == 1 && std::has_single_bit(task.bucket_count))) &&
        std::ranges::adjacent_find(task.columns, std::greater_equal()) == task.columns.end());
    const Rank end_rank = task.bucket_count > 0  ? task.prefix[0]
                          : task.columns.empty() ? 0
                                                 : task.columns.back() + 1;
    tables_.push_back({slot_count, link_count, slot_count_for(task) - 1, end_rank});
    slot_count += slot_count_for(task);
    link_count += task.columns.size();
  }
  slots_.resize(slot_count);
  links_.resize(link_count);
  for (auto&& [task, table, sums] : std::views::zip(order_.tasks, tables_, sums_)) {
    checkpoint();
    sums.cells.resize(task.columns.size());
    if (task.most_gathered_lines > 0) sums.gathered.emplace();
    for (uint32_t column = task.columns.size(); column-- > 0;)
      links_[table.first_link + column] =
          std::exchange(slots_[table.first_slot + (task.columns[column] & table.mask)].link, column + 1);
  }
}

void TaskCounter::add(const Batch& batch) {
  lines_seen_ += batch.line_count();
  lines_.for_each_basket(batch, [&](const RankedBasket& basket) {
    Reach earlier;
    for (size_t line = 0; line < basket.ranks.size(); ++line) {
      reach_before_[line] = earlier.of(order_.max_size - 1);
      earlier.add(basket.spent[line] == 0 ? basket.utilities[line] : 0);
    }
    prefixes_.for_each_match(
        basket, [&](uint32_t number, const Match& prefix) { add_basket(number, basket, prefix); });
  });
}

void TaskCounter::add_basket(uint32_t number, const RankedBasket& basket, const Match& prefix) {
  TaskSums& sums = sums_[number];
  if (order_.for_closed && sums.support == 0) sums.closure.assign_range(basket.ranks);
  if (order_.for_closed && sums.closure.size() > prefix.lines.size()) keep_common(sums.closure, basket.ranks);
  if (order_.for_bundles) count_by_class(sums.class_supports, basket.full_size);
  ++sums.support;
  sums.utility += prefix.utility;
  sums.basket_lines += basket.ranks.size();
  const std::span<const Hit> hits = find_hits(number, basket, prefix);
  if (!hits.empty()) add_cells(number, basket, prefix, hits);
  if (sums.gathered) gather(number, basket, prefix, hits);
}

// Finds the lines of the columns, and adds the others to their buckets.
std::span<const TaskCounter::Hit> TaskCounter::find_hits(uint32_t number, const RankedBasket& basket,
                                                         const Match& prefix) {
  const Table& table = tables_[number];
  const Task& task = order_.tasks[number];
  const Rank* ranks = basket.ranks.data();
  Slot* __restrict slots = &slots_[table.first_slot];
  Hit* __restrict hits = hits_.data();
  uint32_t end = prefix.lines[0];
  uint64_t reach = 0;
  if (task.bucket_count == 0) {
    end = std::ranges::lower_bound(basket.ranks, table.end_rank) - basket.ranks.begin();
  } else if (const Utility gains = prefix.utility + reach_before_[end]; gains > 0 && prefix.is_fresh) {
    reach = ((gains - 1) >> unit_bits_) + 1;
  }

  // Few lines have a link, so they are picked without a branch.
  size_t linked = 0;
  for (uint32_t line = 0; line < end; ++line) {
    Slot& slot = slots[ranks[line] & table.mask];
    hits[linked] = {line, slot.link};
    linked += slot.link != 0 ? 1 : 0;
    slot.reach = with_added(slot.reach, slot.link != 0 ? 0 : reach);
  }
  size_t count = 0;
  for (auto [line, link] : std::span(hits, linked)) {
    while (link != 0 && task.columns[link - 1] != ranks[line]) link = links_[table.first_link + link - 1];
    if (link != 0) {
      hits[count++] = {line, link - 1};
    } else {
      Slot& slot = slots[ranks[line] & table.mask];
      slot.reach = with_added(slot.reach, reach);
    }
  }
  return {hits, count};
}

void TaskCounter::add_cells(uint32_t number, const RankedBasket& basket, const Match& prefix,
                            std::span<const Hit> hits) {
  Cell* __restrict cells = sums_[number].cells.data();
  const uint32_t room = order_.max_size - prefix.lines.size();
  const uint32_t further = room - std::min(room, 1U);
  const bool may_be_listed = prefix.lines.size() + hits.size() >= order_.min_size;
  Reach all;
  for (const Hit hit : hits) all.add(basket.spent[hit.line] == 0 ? basket.utilities[hit.line] : 0);
  const Utility of_all = prefix.utility + all.of(room);
  const Utility of_others = all.of(further);

  Reach earlier;
  uint32_t earlier_lines = 0;
  for (const auto [line, column] : hits) {
    Cell& cell = cells[column];
    ++cell.support;
    if (!prefix.is_fresh || basket.spent[line] != 0) continue;
    const Utility utility = prefix.utility + basket.utilities[line];
    ++cell.fresh_support;
    cell.utility += order_.for_bundles ? std::max<Utility>(utility, 0) : utility;
    if (may_be_listed) {
      cell.reach += std::max<Utility>(std::min(utility + of_others, of_all), 0);
      cell.subtree_reach += earlier_lines > 0 ? std::max<Utility>(utility + earlier.of(further), 0) : 0;
    }
    cell.earlier_lines += earlier_lines++;
    earlier.add(basket.utilities[line]);
  }
}

void TaskCounter::gather(uint32_t number, const RankedBasket& basket, const Match& prefix,
                         std::span<const Hit> hits) {
  std::optional<GatheredBaskets>& gathered = sums_[number].gathered;
  const size_t size = order_.for_closed ? basket.ranks.size() : prefix.lines.size() + hits.size();
  if (gathered->ranks.size() + size > order_.tasks[number].most_gathered_lines) return gathered.reset();
  const auto keep = [&](size_t line) {
    gathered->ranks.push_back(basket.ranks[line]);
    gathered->utilities.push_back(basket.utilities[line]);
  };
  gathered->sizes.push_back(size);
  if (order_.for_closed) {
    for (size_t line = 0; line < size; ++line) keep(line);
  } else {
    for (const uint32_t line : prefix.lines) keep(line);
    for (const Hit hit : hits) keep(hit.line);
  }
}

Utility TaskCounter::bucket_reach(size_t task, Rank rank) const {
  const uint32_t reach = slots_[tables_[task].first_slot + (rank & tables_[task].mask)].reach;
  return reach < full_bucket ? Utility{reach} << unit_bits_ : turnover_limit;
}

void TaskCounter::save(Writer& out) {
  const double share =
      std::min(static_cast<double>(lines_seen_) / std::max<uint64_t>(order_.line_count, 1), 1.0);
  const auto step = static_cast<uint32_t>((order_.threshold >> unit_bits_) * share / steps_per_share);
  out.varint(step);
  for (auto&& [task, table, sums] : std::views::zip(order_.tasks, tables_, sums_)) {
    put(out, std::exchange(sums, {}));
    for (const Slot slot : std::span(slots_).subspan(table.first_slot, task.bucket_count))
      out.varint(step == 0 ? slot.reach : std::max((slot.reach + step - 1) / step, least_steps));
  }
}

void TaskCounter::merge(Reader& saved) {
  const uint64_t step = std::max<uint64_t>(saved.varint_up_to(full_bucket), 1);
  for (uint32_t number = 0; number < sums_.size(); ++number) {
    merge_sums(number, taken<TaskSums>(saved));
    for (Slot& slot :
         std::span(slots_).subspan(tables_[number].first_slot, order_.tasks[number].bucket_count))
      slot.reach = with_added(slot.reach, saved.varint_up_to(full_bucket) * step);
  }
}

void TaskCounter::merge_sums(uint32_t number, TaskSums other) {
  checkpoint();
  TaskSums& sums = sums_[number];
  require_fitting(other.cells.size() == sums.cells.size());
  if (sums.support == 0) sums.closure = other.closure;
  if (other.support > 0) keep_common(sums.closure, other.closure);
  sums.support += other.support;
  sums.utility += other.utility;
  sums.basket_lines += other.basket_lines;
  add_by_class(sums.class_supports, other.class_supports);
  for (auto&& [cell, added] : std::views::zip(sums.cells, other.cells)) {
    cell.support += added.support;
    cell.fresh_support += added.fresh_support;
    cell.utility += added.utility;
    cell.reach += added.reach;
    cell.subtree_reach += added.subtree_reach;
    cell.earlier_lines += added.earlier_lines;
  }
  if (!sums.gathered || !other.gathered ||
      sums.gathered->ranks.size() + other.gathered->ranks.size() > order_.tasks[number].most_gathered_lines)
    return sums.gathered.reset();
  sums.gathered->sizes.append_range(other.gathered->sizes);
  sums.gathered->ranks.append_range(other.gathered->ranks);
  sums.gathered->utilities.append_range(other.gathered->utilities);
}

}  // namespace itemsets::passes
