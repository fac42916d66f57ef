#pragma once

#include <memory>

#include "core/topk/task.hpp"

namespace itemsets {

// The top of one item's search, kept up to date as baskets come and go. Each node is an itemset with its
// exact utility, and has a bound for each earlier item that may extend it. All are sums over baskets, so a
// slide adds to them and subtracts. While no bound without a node reaches the threshold, the nodes are all
// that can place.
class ItemTree {
 public:
  struct Limits {
    Utility least_bound;  // of a node
    size_t most_steps;
    size_t most_bytes;
  };

  // Null if it would pass the limits, as where thousands of itemsets share a few long baskets.
  static std::unique_ptr<ItemTree> grown(const Task& task, Rank rank, const Limits& limits);

  // `sign` is 1 for rows that arrive, and -1 for those that depart.
  void follow(std::span<const Run> runs, int sign);

  // Whether each itemset that may place has a node.
  bool is_complete(const Task& task);
  void offer_nodes(const Task& task) const;

  size_t bytes() const { return nodes_.capacity() * sizeof(Node) + cells_.capacity() * sizeof(Cell); }

 private:
  struct Row {
    const Rank* ranks;
    const Utility* utilities;
    uint32_t size;
    Utility prefix;
  };
  // A bound, which is never negative, or else minus the index of the node that has taken its place.
  using Cell = Utility;
  struct Node {
    Rank rank;  // the first of its items
    uint32_t parent;
    uint32_t size;
    Count support;
    size_t first_cell;  // it has one for each earlier rank, unless its size is the limit
    Utility utility;
    Utility highest;  // no cell has more
  };

  explicit ItemTree(uint32_t max_size) : max_size_(max_size) {}
  template <class Visit>
  static void for_each_row(std::span<const Run> runs, const Visit& visit);
  template <class Visit>
  static void for_each_row(std::span<const Row> rows, const Visit& visit);
  std::span<Cell> cells_of(const Node& node);
  uint32_t add_node(Rank rank, uint32_t parent, uint32_t size);
  void add(uint32_t index, const Row& row, int sign);
  bool grow(uint32_t index, std::span<const Row> rows, const Task& task, Limits& left);

  uint32_t max_size_;
  Vector<Node> nodes_;  // the item itself first
  Vector<Cell> cells_;
};

}  // namespace itemsets
