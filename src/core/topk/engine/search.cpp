#include "core/topk/engine/search.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/threads.hpp"
#include "core/topk/engine/dense_kernels.hpp"

namespace itemsets {
namespace {

void look_up(std::span<const uint32_t> columns, std::span<const Rank> ranks, Vector<Rank>& found) {
  found.resize(columns.size());
  std::ranges::transform(columns, found.begin(),
                         [&](uint32_t column) { return ranks.empty() ? column : ranks[column]; });
}

}  // namespace

Utility Search::run(const Task& task, const Root& root, std::span<Search> team) {
  planner_.start(task, root.prefix, root.first_unchecked);
  team_ = team;
  if (root.screened == nullptr) {
    visit(root.rows, root.column_count, {}, 0);
  } else {
    visit_screened(root.rows, *root.screened, root.column_count, {}, 0);
  }
  return planner_.ceiling();
}

Utility Search::run(const Task& task, std::span<const Rank> prefix, const DenseTable& table,
                    std::span<Search> team) {
  planner_.start(task, prefix, 0);
  team_ = team;
  visit(table, table.ranks.size(), 0);
  return planner_.ceiling();
}

Search::Level& Search::level(size_t depth) {
  check_depth(depth);
  while (levels_.size() <= depth) levels_.push_back(std::make_unique<Level>());
  return *levels_[depth];
}

void Search::visit(Vector<SparseRow>& rows, size_t column_count, std::span<const Rank> ranks, size_t depth) {
  const Room room = planner_.room();
  if (room.least > 0) std::erase_if(rows, [&](const SparseRow& row) { return row.size < room.least; });
  if (rows.empty()) return;
  if (rows.size() == 1 && !planner_.wants_closed()) return offer_lone_row(rows[0], ranks);
  screen.start(column_count);
  if (room.most > 0)
    for (const SparseRow& row : rows) screen.add(row.columns, row.size, reach_of(row, room.most));
  visit_screened(rows, screen.finish(planner_.threshold()), column_count, ranks, depth);
}

void Search::offer_lone_row(const SparseRow& row, std::span<const Rank> ranks) {
  options_.resize(row.size);
  for (uint32_t line = 0; line < row.size; ++line)
    options_[line] = {ranks.empty() ? row.columns[line] : ranks[row.columns[line]], row.utilities[line]};
  planner_.offer(1, row.prefix, options_);
}

void Search::visit_screened(const Vector<SparseRow>& rows, const Screen::Result& screened,
                            size_t column_count, std::span<const Rank> ranks, size_t depth) {
  const Vector<uint32_t>& passed = screened.passed;
  planner_.note(screened.best_rejected);
  Level& own = level(depth);
  map.assign(column_count, passed);
  if (!passed.empty() && passed.size() <= DenseTable::max_columns) {
    look_up(passed, ranks, own.dense.ranks);
    own.dense.fill(rows, map);
    return visit(own.dense, passed.size(), depth + 1);
  }
  // Without the columns that failed, the bounds of the rest fall, and more may fail.
  if (!passed.empty() && passed.size() * 10 < screened.columns_seen * 7) {
    look_up(passed, ranks, own.sparse.ranks);
    own.sparse.fill(rows, map);
    own.sparse.all_rows(own.rows);
    return visit(own.rows, passed.size(), own.sparse.ranks, depth + 1);
  }

  NodeTally node;
  for (const SparseRow& row : rows) node.add_row(row.prefix, 1, row.signature);
  tally_columns(rows, map, planner_.room().most, tallies_);
  look_up(passed, ranks, passed_ranks_);
  if (!planner_.plan(node, tallies_, passed_ranks_, layout_, planned_bounds_)) return;
  look_up(layout_.columns, passed_ranks_, own.sparse.ranks);
  for (uint32_t& column : layout_.columns) column = passed[column];
  for (uint32_t& column : layout_.folded) column = passed[column];
  map.assign(column_count, layout_.columns, layout_.folded);
  own.sparse.fill(rows, map);
  own.sparse.index(planner_.room().most, table_bounds_);
  visit_children(own.sparse, own.sparse.line_count(), depth);
}

void Search::visit(const DenseTable& table, size_t column, size_t depth) {
  const Room room = planner_.room();
  const NodeTally node = table.select(column, room.least, selected_);
  if (node.support == 0) return;
  tallies_.resize(room.most == 0 ? 0 : column);
  if (!tallies_.empty()) dense_kernels().tally(selected_, column, room.most, tallies_.data());
  if (!planner_.plan(node, tallies_, table.ranks, layout_, planned_bounds_)) return;
  DenseTable& children = level(depth).dense;
  look_up(layout_.columns, table.ranks, children.ranks);
  children.fill(selected_, layout_, planner_.room().most, merged_, table_bounds_);
  visit_children(children, children.row_count() * children.ranks.size(), depth);
}

void Search::visit_child(const SparseTable& table, const Child& child, size_t depth) {
  Vector<SparseRow>& rows = level(depth).rows;
  table.rows_of_child(child.column, rows);
  visit(rows, child.column, table.ranks, depth + 1);
}

void Search::visit_child(const DenseTable& table, const Child& child, size_t depth) {
  visit(child.narrower != nullptr ? *child.narrower : table, child.column, depth + 1);
}

// A child sees only the columns before its own, and without the later ones more rows merge.
void Search::narrow_for_first_children(Level& own) {
  constexpr size_t least_rows = 128;
  constexpr ptrdiff_t least_children = 4;
  const DenseTable* wider = &own.dense;
  layout_.folded.clear();
  for (size_t step = (wider->ranks.size() - 1) / DenseTable::lanes;
       step > 0 && wider->row_count() >= least_rows; --step) {
    const size_t width = step * DenseTable::lanes;
    const auto end = std::ranges::lower_bound(own.children, width, {}, &Child::column);
    if (end - own.children.begin() < least_children) return;
    if (wider->ranks.size() < width + 4) continue;
    DenseTable& table = own.narrower[step];
    table.ranks.assign(wider->ranks.data(), wider->ranks.data() + width);
    layout_.columns.resize(width);
    std::iota(layout_.columns.begin(), layout_.columns.end(), 0);
    wider->select(wider->ranks.size(), 0, selected_);
    table.fill(selected_, layout_, no_size_limit, merged_, table_bounds_);
    for (Child& child : std::span(own.children.begin(), end)) child.narrower = &table;
    wider = &table;
  }
}

template <class Table>
void Search::visit_children(const Table& table, size_t steps, size_t depth) {
  Vector<Child>& children = level(depth).children;
  children.clear();
  for (auto column = static_cast<uint32_t>(layout_.first_child); column < table.ranks.size(); ++column) {
    const Utility bound = std::min(planned_bounds_[column], table_bounds_[column]);
    if (planner_.promising(bound, 1)) children.push_back({bound, column, nullptr});
  }
  // In a dense table the first children are the cheapest, and raise the threshold for the rest. Otherwise the
  // best itemsets are those of a few long rows, which lie where the bounds are highest.
  if (std::is_same_v<Table, SparseTable> || table.row_count() <= 8) {
    std::ranges::sort(children, [](const Child& left, const Child& right) {
      checkpoint();
      return left.bound > right.bound;
    });
  } else {
    narrow_for_first_children(level(depth));
  }

  const auto descend = [&](Search& search, const Child& child) {
    Planner& planner = search.planner_;
    if (!planner.promising(child.bound, 1)) return;
    const size_t size = planner.prefix.size();
    planner.prefix.push_back(table.ranks[child.column]);
    search.visit_child(table, child, depth);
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
