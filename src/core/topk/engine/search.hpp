// The depth-first search below one node.
#pragma once

#include <memory>

#include "core/topk/engine/dense_table.hpp"
#include "core/topk/engine/planner.hpp"

namespace itemsets {

// Keeps its buffers from one subtree to the next.
class Search {
 public:
  // Screens the rows of an item's node, which are in those runs and have at least `least` lines.
  const Screen::Result& screen_item(Rank rank, std::span<const Run> runs, uint32_t least, Utility threshold,
                                    uint64_t min_support = 1);

  // Each offers every itemset of a node that may place, and returns a bound on the utility of them all.

  // The node of an item.
  Utility run(const Task& task, Rank rank);
  // The same just after screen_item(), without the columns that failed.
  Utility run_screened(const Task& task, Rank rank, const Screen::Result& screened);
  // The same with the staples alone.
  Utility run_with_staples(const Task& task, Rank rank);

  // Nodes whose rows are whole baskets. The team has one search for each worker, and takes the children of
  // the root; the bound leaves those out.
  void run(const Task& task, std::span<const Rank> prefix, const SparseTable& table, std::span<Search> team);
  void run(const Task& task, const DenseTable<Utility>& table, std::span<Search> team);
  void run(const Task& task, Rank leading_ranks, std::span<Search> team);

 private:
  struct Child {
    Utility bound;
    uint32_t column;
    uint32_t table;  // of a DenseLevel
  };
  // The first is the table of a node's children. Each other one may hold the same rows with so many vectors
  // of its columns.
  template <class Cell>
  using DenseLevel = std::array<DenseTable<Cell>, max_dense_columns / dense_lanes>;
  // What a node keeps while its children are searched.
  struct Level {
    SparseTable sparse;
    OneForEachCell<DenseLevel> dense;
    Vector<Child> children;
  };

  Level& level(size_t depth);
  template <class Cell>
  DenseLevel<Cell>& dense_level(size_t depth) {
    return std::get<DenseLevel<Cell>>(level(depth).dense);
  }
  void start(const Task& task, std::span<const Rank> prefix, Rank first_unchecked,
             std::span<Search> team = {});
  // Empty `ranks` mean that the columns are ranks themselves.
  template <class Source>
  void visit_screened(const Source& rows, const Screen::Result& screened, size_t column_count,
                      std::span<const Rank> ranks, size_t depth);
  void visit(const SparseTable& table, bool may_narrow, size_t depth);
  void branch(const SparseTable& table, size_t depth);
  template <class Cell>
  void visit(const DenseTable<Cell>& table, std::optional<uint32_t> column, size_t depth);
  // Of the node that was just planned, whose rows and `ranks` those are.
  template <class Cell>
  void branch(const DenseTable<Cell>& merged, std::span<const Rank> ranks, size_t depth);
  void visit_child(const SparseTable& table, uint32_t column, size_t depth);
  template <class Cell>
  void narrow_for_first_children(DenseLevel<Cell>& tables, std::span<Child> children);
  void offer_lone_row(const LineStore& lines, uint32_t first, uint32_t end, Utility prefix,
                      std::span<const Rank> ranks);
  std::span<Child> promising_children(size_t depth);
  template <class VisitChild>
  void visit_children(std::span<const Child> children, std::span<const Rank> ranks, size_t steps,
                      const VisitChild& visit_child);

  Planner planner_;
  std::span<Search> team_;
  Vector<std::unique_ptr<Level>> levels_;

  // Each is spent before any child is visited.
  GatheredRows gathered_;
  Screen screen_;
  ColumnMap map_;
  std::array<SparseTable, 2> narrowed_;
  Layout layout_;
  DenseScratch scratch_;
  OneForEachCell<DenseTable> merged_;
  Vector<Utility> reaches_;
  Vector<ColumnTally> tallies_;
  Vector<DenseRow> selected_;
  Vector<Utility> planned_bounds_;
  Vector<Utility> table_bounds_;
  Vector<Option> options_;
};

}  // namespace itemsets
