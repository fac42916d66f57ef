// The search for the next bundle among the itemsets whose highest rank is one item's, the root.
#pragma once

#include <memory>

#include "core/bundles/bundles.hpp"
#include "core/bundles/evidence.hpp"
#include "core/bundles/score.hpp"

namespace itemsets {

struct Candidate {
  float score = 0;
  bool is_weak = false;
  Vector<ItemId> items;  // ascending; none if there is no candidate
  Vector<Rank> ranks;    // descending

  bool beats(const Candidate& other) const {
    return score != other.score ? score > other.score : wins_tie(items, other.items);
  }
};

// What all threads read.
struct BundleTask {
  const BundlesRequest& request;
  const SearchOrder& order;
  const ClassedBaskets& baskets;
  const SplitTest& test;
  const Partners& partners;
  // By line. A bundle spends its lines in the baskets where none of them was spent before.
  const Vector<uint8_t>& spent;
  // By rank: the bundles so far that have the item. Empty unless max_shared_items can bind.
  const Vector<Vector<uint32_t>>& bundles_with;
};

// Which bundles may take the next place.
enum class Admitted : uint8_t { strong, any };

// No itemset of a root scores more, now or after more lines are spent.
struct Ceilings {
  float strong = 0;
  float any = 0;

  float of(Admitted admitted) const { return admitted == Admitted::any ? any : strong; }
  void raise(float score, double chance_share) {
    any = std::max(any, score);
    if (!is_weak(chance_share)) strong = std::max(strong, score);
  }
};

struct RootResult {
  Candidate best;
  Ceilings ceilings;
};

// One thread's search.
class BundleSearch {
 public:
  explicit BundleSearch(const BundleTask& task);

  // Finds the root's best itemset, if that scores at least `floor`.
  RootResult search(Rank root, Admitted admitted, float floor);

 private:
  static constexpr uint32_t no_column = UINT32_MAX;

  // A basket that holds the prefix.
  struct Holder {
    uint32_t first_line;  // with end_line, the lines that may extend the prefix
    uint32_t end_line;
    Utility utility;  // the prefix's
    uint8_t size_class;
    bool is_fresh;  // none of the prefix's lines is spent
  };
  struct Line {
    uint32_t column;
    bool is_fresh;
    Utility utility;
  };
  // An item that may extend the prefix. The sums are over the fresh baskets, leaving out those that lose.
  struct Column {
    Rank rank = 0;
    Count support = 0;
    Count fresh_support = 0;
    uint32_t size_classes = 0;  // of its baskets, as bits
    Utility gains = 0;          // of the prefix and this item
    Utility reach = 0;          // of those and any further items
    double least_expected = 0;
    uint32_t end_holder = 0;
    bool is_open = false;
  };
  // A prefix's baskets, cut down to its columns.
  struct Table {
    Vector<Column> columns;  // by ascending rank
    Vector<Holder> rows;
    Vector<Line> lines;
    Vector<Holder> holders;  // of each open column, end to end
    Vector<Count> class_supports;
  };

  void open_root(Rank root, Table& table);
  void open_child(const Table& parent, uint32_t column, Table& table);
  // line_at(place) gives a line with this table's column, or with no_column.
  template <class LineAt>
  void fill(Table& table, std::span<const Holder> holders, const LineAt& line_at);
  bool choose_columns(Table& table);
  void deliver(Table& table);
  void explore(Table& table);
  void weigh(const Column& column, std::span<const Holder> holders);
  bool may_grow(const Table& table, uint32_t column);
  bool is_within_reach(Utility utility, Count support, double chance_share);
  bool shares_too_much(Rank rank) const;
  bool is_listable(size_t size) const;

  const BundleTask& task_;
  Evidence evidence_;
  Vector<Rank> prefix_;
  Vector<std::unique_ptr<Table>> tables_;  // by the size of the prefix, less one
  Vector<uint32_t> column_of_rank_;        // no_column between uses
  Vector<uint32_t> new_columns_;
  Vector<Holder> root_holders_;
  Vector<Utility> magnitudes_;
  Admitted admitted_ = Admitted::any;
  float floor_ = 0;
  RootResult result_;
};

}  // namespace itemsets
