// The depth-first search below one node.
#pragma once

#include <memory>

#include "core/topk/engine/dense_table.hpp"
#include "core/topk/engine/planner.hpp"
#include "core/topk/engine/screen.hpp"

namespace itemsets {

// Keeps its buffers from one subtree to the next.
class Search {
 public:
  struct Root {
    std::span<const Rank> prefix;
    Vector<SparseRow>& rows;  // their columns are ranks
    size_t column_count;
    const Screen::Result* screened;  // the columns to consider, if the caller has chosen them

    Rank first_unchecked;  // see Planner::start
  };

  // Offers every itemset of the node that may place, and returns a bound on the utility of them all. With a
  // team, which has one search for each worker, the children of the root are searched in parallel, and the
  // bound leaves them out.
  Utility run(const Task& task, const Root& root, std::span<Search> team = {});

  // The same for a node that has its table already, and a goal that is not closed itemsets.
  Utility run(const Task& task, std::span<const Rank> prefix, const DenseTable& table,
              std::span<Search> team = {});

  // The caller may use these between runs.
  Screen screen;
  ColumnMap map;
  Vector<SparseRow> root_rows;

 private:
  struct Child {
    Utility bound;
    uint32_t column;
    const DenseTable* narrower;  // if any, holds the same rows with fewer columns
  };
  // What a node keeps while its children are searched.
  struct Level {
    SparseTable sparse;
    DenseTable dense;
    std::array<DenseTable, DenseTable::max_columns / DenseTable::lanes> narrower;
    Vector<SparseRow> rows;
    Vector<Child> children;
  };

  Level& level(size_t depth);
  // Empty `ranks` mean that the columns are ranks themselves.
  void visit(Vector<SparseRow>& rows, size_t column_count, std::span<const Rank> ranks, size_t depth);
  void visit_screened(const Vector<SparseRow>& rows, const Screen::Result& screened, size_t column_count,
                      std::span<const Rank> ranks, size_t depth);
  void visit(const DenseTable& table, size_t column, size_t depth);
  void visit_child(const SparseTable& table, const Child& child, size_t depth);
  void visit_child(const DenseTable& table, const Child& child, size_t depth);
  void narrow_for_first_children(Level& own);
  void offer_lone_row(const SparseRow& row, std::span<const Rank> ranks);
  template <class Table>
  void visit_children(const Table& table, size_t steps, size_t depth);

  Planner planner_;
  std::span<Search> team_;
  Vector<std::unique_ptr<Level>> levels_;

  // Each is spent before any child is visited.

  Layout layout_;
  DenseTable merged_;

  Vector<Rank> passed_ranks_;
  Vector<ColumnTally> tallies_;
  Vector<DenseView> selected_;
  Vector<Utility> planned_bounds_;
  Vector<Utility> table_bounds_;
  Vector<Option> options_;
};

}  // namespace itemsets
