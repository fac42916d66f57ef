#include "core/topk/engine/item_tree.hpp"

#include "core/topk/engine/gathered_rows.hpp"
#include "core/window/reach.hpp"

namespace itemsets {

template <class Visit>
void ItemTree::for_each_row(std::span<const Run> runs, const Visit& visit) {
  const auto fetch = [](const LineStore& lines, Occurrence occurrence) {
    __builtin_prefetch(&lines.ranks[occurrence.first_line]);
    __builtin_prefetch(&lines.utilities[occurrence.first_line]);
    __builtin_prefetch(&lines.utilities[occurrence.line]);
  };
  for_each_occurrence(runs, fetch, [&](const LineStore& lines, Occurrence occurrence) {
    visit(Row{&lines.ranks[occurrence.first_line], &lines.utilities[occurrence.first_line],
              occurrence.lines_before(), lines.utilities[occurrence.line]});
  });
}

template <class Visit>
void ItemTree::for_each_row(std::span<const Row> rows, const Visit& visit) {
  for (size_t at = 0; at < rows.size(); ++at) {
    checkpoint();
    const Row& later = rows[std::min(at + rows_fetched_ahead, rows.size() - 1)];
    __builtin_prefetch(later.ranks);
    __builtin_prefetch(later.utilities);
    visit(rows[at]);
  }
}

std::span<ItemTree::Cell> ItemTree::cells_of(const Node& node) {
  return {cells_.data() + node.first_cell, node.size < max_size_ ? node.rank : 0};
}

uint32_t ItemTree::add_node(Rank rank, uint32_t parent, uint32_t size) {
  nodes_.push_back({rank, parent, size, 0, 0, 0, 0});
  return nodes_.size() - 1;
}

void ItemTree::add(uint32_t index, const Row& row, int sign) {
  Node& node = nodes_[index];
  node.utility += sign * row.prefix;
  node.support += sign;
  if (node.size == max_size_) return;
  Cell* cells = cells_.data() + node.first_cell;
  Utility highest = node.highest;
  with_reach_of(max_size_ - node.size - 1, row.size, [&](const auto& reach_of) {
    Reach earlier;
    for (uint32_t line = 0; line < row.size; ++line) {
      const Utility prefix = row.prefix + row.utilities[line];
      Cell& cell = cells[row.ranks[line]];
      if (cell < 0) {
        add(-cell, {row.ranks, row.utilities, line, prefix}, sign);
      } else {
        cell += sign * std::max<Utility>(prefix + reach_of(earlier), 0);
        highest = std::max(highest, cell);
      }
      earlier.add(row.utilities[line]);
    }
  });
  node.highest = highest;
}

bool ItemTree::grow(uint32_t index, std::span<const Row> rows, const Task& task, Limits& left) {
  // Following a slide recurses as deep as the tree is.
  constexpr uint32_t largest_size = 64;
  // The cost of a node in lines: cells are cleared and read a vector at a time, and a row must be fetched.
  constexpr size_t cells_per_step = 8;
  constexpr size_t steps_per_row = 4;
  const size_t cell_count = cells_of(nodes_[index]).size();
  size_t steps = cell_count / cells_per_step;
  for (const Row& row : rows) steps += steps_per_row + row.size;
  if (steps > left.most_steps || (cells_.size() + cell_count) * 2 * sizeof(Cell) > left.most_bytes ||
      nodes_[index].size > largest_size)
    return false;
  left.most_steps -= steps;
  nodes_[index].first_cell = cells_.size();
  cells_.resize(cells_.size() + cell_count, 0);
  for_each_row(rows, [&](const Row& row) { add(index, row, 1); });
  if (nodes_[index].highest < left.least_bound || nodes_[index].support < task.goal.min_support) return true;

  const Node parent = nodes_[index];
  const uint32_t first_child = nodes_.size();
  size_t least_steps = 0;
  for (Rank rank = 0; rank < parent.rank; ++rank) {
    if (cells_[parent.first_cell + rank] < left.least_bound) continue;
    least_steps += rank / cells_per_step + steps_per_row;
    const uint32_t child = add_node(rank, index, parent.size + 1);
    cells_[parent.first_cell + rank] = -Cell{child};
  }
  if (least_steps > left.most_steps) return false;
  Vector<Vector<Row>> children(nodes_.size() - first_child);
  const Cell* cells = cells_.data() + parent.first_cell;
  for_each_row(rows, [&](const Row& row) {
    for (uint32_t line = 0; line < row.size; ++line)
      if (const Cell cell = cells[row.ranks[line]]; cell < 0)
        children[-cell - first_child].push_back(
            {row.ranks, row.utilities, line, row.prefix + row.utilities[line]});
  });
  for (uint32_t child = 0; child < children.size(); ++child)
    if (!grow(first_child + child, children[child], task, left)) return false;
  return true;
}

std::unique_ptr<ItemTree> ItemTree::grown(const Task& task, Rank rank, const Limits& limits) {
  std::unique_ptr<ItemTree> tree(new ItemTree(task.max_size));
  Vector<Row> rows;
  rows.reserve(task.window.sums()[rank].support);
  for_each_row(task.window.lists().runs_of(rank), [&](const Row& row) { rows.push_back(row); });
  Limits left = limits;
  if (!tree->grow(tree->add_node(rank, 0, 1), rows, task, left)) return nullptr;
  tree->cells_.shrink_to_fit();
  return tree;
}

void ItemTree::follow(std::span<const Run> runs, int sign) {
  for_each_row(runs, [&](const Row& row) {
    // A long row may touch every cell.
    checkpoint();
    add(0, row, sign);
  });
}

bool ItemTree::is_complete(const Task& task) {
  const Utility threshold = task.board.threshold();
  for (Node& node : nodes_) {
    if (node.highest < threshold || node.support < task.goal.min_support) continue;
    node.highest = 0;
    for (const Cell cell : cells_of(node)) node.highest = std::max(node.highest, cell);
    if (node.highest >= threshold) return false;
  }
  return true;
}

void ItemTree::offer_nodes(const Task& task) const {
  for (const Node& node : nodes_) {
    if (node.size < task.min_size || node.support < task.goal.min_support ||
        !task.board.may_place({node.utility, node.size}))
      continue;
    Vector<Rank> items(node.size);
    const Node* step = &node;
    for (Rank& item : items) item = std::exchange(step, &nodes_[step->parent])->rank;
    task.board.offer({std::move(items), node.utility, node.support, {}});
  }
}

}  // namespace itemsets
