#include "core/topk/engine/search.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

void look_up(std::span<const uint32_t> columns, std::span<const Rank> ranks, Vector<Rank>& found) {
  found.resize(columns.size());
  std::ranges::transform(columns, found.begin(),
                         [&](uint32_t column) { return ranks.empty() ? column : ranks[column]; });
}

// Calls use(Cell{}) with the narrowest kind that serves.
template <class Use>
void with_cell_for(__int128 turnover, const Use& use) {
  turnover < narrow_turnover_limit ? use(NarrowCell{}) : use(Utility{});
}

// The best itemsets are those of a few long rows, which lie where the bounds are highest.
void sort_by_bound(auto children) {
  std::ranges::sort(children, [](const auto& left, const auto& right) {
    checkpoint();
    return left.bound > right.bound;
  });
}

}  // namespace

const Screen::Result& Search::screen_item(Rank rank, std::span<const Run> runs, uint32_t least,
                                          Utility threshold, uint64_t min_support) {
  gathered_.gather(runs, least);
  return screen_.of(gathered_.flat(), gathered_.reaches(), rank, threshold, min_support);
}

void Search::start(const Task& task, std::span<const Rank> prefix, Rank first_unchecked,
                   std::span<Search> team) {
  planner_.start(task, prefix, first_unchecked);
  team_ = team;
}

Utility Search::run(const Task& task, Rank rank) {
  const std::span<const Run> runs = task.window.lists().runs_of(rank);
  if (task.window.sums()[rank].support > 1 || task.goal.closed)
    return run_screened(
        task, rank,
        screen_item(rank, runs, task.min_size - 1, task.board.threshold(), task.goal.min_support));
  start(task, {&rank, 1}, rank);
  const auto [first_line, line, reach] = runs[0].occurrences[0];
  offer_lone_row(*runs[0].lines, first_line, line, runs[0].lines->utilities[line], {});
  return planner_.highest_bound();
}

Utility Search::run_screened(const Task& task, Rank rank, const Screen::Result& screened) {
  start(task, {&rank, 1}, rank);
  visit_screened(SparseTable::Inherited{gathered_, nullptr, task.goal.closed}, screened, rank, {}, 0);
  return planner_.highest_bound();
}

Utility Search::run_with_staples(const Task& task, Rank rank) {
  // A signature needs the whole row.
  gathered_.gather(task.window.lists().runs_of(rank), task.min_size - 1,
                   task.goal.closed ? signature_ranks : staple_ranks);
  return run_screened(task, rank, {ranks_below(std::min(rank, staple_ranks))});
}

void Search::run(const Task& task, std::span<const Rank> prefix, const SparseTable& table,
                 std::span<Search> team) {
  start(task, prefix, signature_ranks, team);
  const Room room = planner_.room();
  table.find_reaches(room.most, reaches_);
  visit_screened(table,
                 screen_.of(table.flat(), reaches_.data(), table.ranks.size(),
                            room.most == 0 ? turnover_limit : planner_.threshold(), planner_.min_support()),
                 table.ranks.size(), table.ranks, 0);
}

void Search::run(const Task& task, const DenseTable<Utility>& table, std::span<Search> team) {
  start(task, {}, signature_ranks, team);
  visit(table, std::nullopt, 0);
}

void Search::run(const Task& task, Rank leading_ranks, std::span<Search> team) {
  start(task, {}, signature_ranks, team);
  // The window's sums are the root's tallies already.
  const Window& window = task.window;
  NodeTally node{.support = window.basket_count()};
  __int128 turnover = 0;  // at most
  tallies_.resize(leading_ranks);
  for (Rank rank = 0; rank < leading_ranks; ++rank) {
    const ItemSums& sums = window.sums()[rank];
    // A loss counts in the sums of every later item of its basket, so huge ones would overflow in a sum of
    // effects. The bound on the whole node then says nothing instead.
    const bool is_huge = sums.losses > turnover_limit / signature_ranks;
    if (is_huge) node.gains = turnover_limit;
    turnover += sums.utility + 2 * static_cast<__int128>(sums.losses);
    tallies_[rank] = {sums.support, sums.utility, window.is_sorted() ? 0 : sums.reach,
                      is_huge ? 0 : sums.utility + sums.losses};
    for (const auto& batch : window.batches()) tallies_[rank].bound += batch->leading_twu[rank];
  }
  for (const auto& batch : window.batches())
    for (const Signature signature : batch->signatures) node.common &= signature;
  const Vector<Rank> ranks = ranks_below(leading_ranks);
  if (!planner_.plan(node, tallies_, ranks, layout_, planned_bounds_)) return;
  with_cell_for(turnover, [&]<class Cell>(Cell) {
    auto& merged = std::get<DenseTable<Cell>>(merged_);
    merged.fill(window.batches(), DenseCut::of(layout_), scratch_);
    branch(merged, ranks, 0);
  });
}

Search::Level& Search::level(size_t depth) {
  check_depth(depth);
  while (levels_.size() <= depth) levels_.push_back(std::make_unique<Level>());
  return *levels_[depth];
}

void Search::offer_lone_row(const LineStore& lines, uint32_t first, uint32_t end, Utility prefix,
                            std::span<const Rank> ranks) {
  Option* next = make_room(options_, end - first);
  for (uint32_t line = first; line < end; ++line)
    *next++ = {ranks.empty() ? lines.ranks[line] : ranks[lines.ranks[line]], lines.utilities[line]};
  planner_.offer(1, prefix, options_);
}

template <class Source>
void Search::visit_screened(const Source& rows, const Screen::Result& screened, size_t column_count,
                            std::span<const Rank> ranks, size_t depth) {
  const uint32_t least = planner_.room().least;
  planner_.note(screened.best_rejected);
  if (depth > 0) planner_.spend(rows.flat().row_count, screened.passed.size(), rows.flat().columns.size());
  if (screened.passed.size() < least) return;
  SparseTable& table = narrowed_[static_cast<const void*>(&rows) == narrowed_.data() ? 1 : 0];
  map_.assign(column_count, screened.passed);
  look_up(screened.passed, ranks, table.ranks);
  table.fill(rows, map_, least);
  // Without the columns that failed, the bounds of the rest fall, and more may fail.
  // Another screen pays only if this one took a fair part of the lines.
  constexpr size_t most_percent_kept = 80;
  visit(table, table.line_count() * 100 < rows.flat().columns.size() * most_percent_kept, depth);
}

void Search::visit(const SparseTable& table, bool may_narrow, size_t depth) {
  const size_t column_count = table.ranks.size();
  if (table.row_count() == 0) return;
  if (table.row_count() == 1 && !planner_.wants_closed())
    return offer_lone_row(table.lines(), 0, table.line_count(), table.head_of(0).prefix, table.ranks);
  if (may_narrow && column_count > max_dense_columns) {
    table.find_reaches(planner_.room().most, reaches_);
    const Screen::Result& screened =
        screen_.of(table.flat(), reaches_.data(), column_count, planner_.threshold(), planner_.min_support());
    if (screened.passed.size() < column_count)
      return visit_screened(table, screened, column_count, table.ranks, depth);
  }
  if (column_count == 0 || column_count > max_dense_columns) return branch(table, depth);
  with_cell_for(table.turnover(), [&]<class Cell>(Cell) {
    DenseTable<Cell>& dense = dense_level<Cell>(depth)[0];
    dense.fill(table, scratch_);
    visit(dense, std::nullopt, depth + 1);
  });
}

void Search::branch(const SparseTable& table, size_t depth) {
  const NodeTally node = table.tally(planner_.room().most, tallies_);
  if (!planner_.plan(node, tallies_, table.ranks, layout_, planned_bounds_)) return;
  SparseTable& children = level(depth).sparse;
  look_up(layout_.columns, table.ranks, children.ranks);
  map_.assign(table.ranks.size(), layout_.columns);
  children.fill(table, map_, std::max(planner_.room().least, 1U));
  children.fold(table, layout_.folded);
  children.index(planner_.room().most, table_bounds_);
  const std::span<Child> promising = promising_children(depth);
  sort_by_bound(promising);
  visit_children(promising, children.ranks, children.line_count(), [&](Search& search, const Child& child) {
    search.visit_child(children, child.column, depth);
  });
}

template <class Cell>
void Search::visit(const DenseTable<Cell>& table, std::optional<uint32_t> column, size_t depth) {
  const Room room = planner_.room();
  const NodeTally node = table.select(column, room.least, selected_);
  if (node.support == 0) return;
  tallies_.resize(room.most == 0 ? 0 : column.value_or(table.ranks.size()));
  table.tally(selected_, room.most, tallies_);
  if (!planner_.plan(node, tallies_, table.ranks, layout_, planned_bounds_)) return;
  // Merging comes first, in the old order of columns, so that fewer rows need arranging.
  auto& merged = std::get<DenseTable<Cell>>(merged_);
  merged.fill(table, selected_, DenseCut::of(layout_), scratch_);
  branch(merged, table.ranks, depth);
}

template <class Cell>
void Search::branch(const DenseTable<Cell>& merged, std::span<const Rank> ranks, size_t depth) {
  DenseLevel<Cell>& tables = dense_level<Cell>(depth);
  DenseTable<Cell>& whole = tables[0];
  look_up(layout_.columns, ranks, whole.ranks);
  whole.arrange(merged, layout_, planner_.room().most, table_bounds_);
  const std::span<Child> children = promising_children(depth);
  // Among many rows the first children are the cheapest, and raise the threshold for the rest.
  constexpr size_t few_rows = 8;
  if (whole.row_count() <= few_rows) {
    sort_by_bound(children);
  } else {
    narrow_for_first_children(tables, children);
  }
  visit_children(children, whole.ranks, whole.row_count() * whole.ranks.size(),
                 [&](Search& search, const Child& child) {
                   search.visit(tables[child.table], child.column, depth + 1);
                 });
}

void Search::visit_child(const SparseTable& table, uint32_t column, size_t depth) {
  const Run run = table.rows_of_child(column);
  if (run.occurrences.size() == 1 && !planner_.wants_closed()) {
    const auto [first_line, line, reach] = run.occurrences[0];
    return offer_lone_row(table.lines(), first_line, line,
                          table.head_at(line).prefix + table.lines().utilities[line], table.ranks);
  }
  const Room room = planner_.room();
  gathered_.gather({&run, 1}, room.least, room.most == 0 ? 0 : UINT32_MAX);
  visit_screened(
      SparseTable::Inherited{gathered_, &table, false},
      screen_.of(gathered_.flat(), gathered_.reaches(), column, planner_.threshold(), planner_.min_support()),
      column, table.ranks, depth + 1);
}

// A child sees only the columns before its own, and without the later ones more rows merge.
template <class Cell>
void Search::narrow_for_first_children(DenseLevel<Cell>& tables, std::span<Child> children) {
  // Merging costs about one child's pass over the rows, so it takes several children, and enough rows and
  // dropped columns for many to become equal.
  constexpr size_t least_rows = 128;
  constexpr size_t least_children = 4;
  constexpr size_t least_dropped_columns = 4;
  const DenseTable<Cell>* wider = tables.data();
  for (size_t step = (wider->ranks.size() - 1) / dense_lanes; step > 0 && wider->row_count() >= least_rows;
       --step) {
    const size_t width = step * dense_lanes;
    children = {children.begin(), std::ranges::lower_bound(children, width, {}, &Child::column)};
    if (children.size() < least_children) return;
    if (wider->ranks.size() < width + least_dropped_columns) continue;
    DenseTable<Cell>& table = tables[step];
    table.ranks.assign_range(std::span(wider->ranks).first(width));
    wider->select(std::nullopt, 0, selected_);
    table.fill(*wider, selected_, DenseCut::to_first(width), scratch_);
    for (Child& child : children) child.table = step;
    wider = &table;
  }
}

std::span<Search::Child> Search::promising_children(size_t depth) {
  Vector<Child>& children = level(depth).children;
  children.clear();
  for (auto column = static_cast<uint32_t>(layout_.first_child); column < layout_.columns.size(); ++column) {
    const Utility bound = std::min(planned_bounds_[column], table_bounds_[column]);
    if (planner_.promising(bound, 1)) children.push_back({bound, column, 0});
  }
  return children;
}

template <class VisitChild>
void Search::visit_children(std::span<const Child> children, std::span<const Rank> ranks, size_t steps,
                            const VisitChild& visit_child) {
  const auto descend = [&](Search& search, const Child& child) {
    Planner& planner = search.planner_;
    if (!planner.promising(child.bound, 1)) return;
    const size_t size = planner.prefix.size();
    planner.prefix.push_back(ranks[child.column]);
    visit_child(search, child);
    planner.prefix.resize(size);
  };
  if (children.size() < 2 || team_.size() < 2) {
    for (const Child& child : children) descend(*this, child);
    return;
  }
  for (Search& member : team_) {
    member.planner_.start_from(planner_);
    member.team_ = {};
  }
  parallel_for(
      children.size(), [&](unsigned worker, size_t index) { descend(team_[worker], children[index]); },
      steps);
}

}  // namespace itemsets
