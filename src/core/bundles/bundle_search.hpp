// The search for the next bundle among the itemsets whose highest rank is one item's, the root.
#pragma once

#include <memory>

#include "core/bundles/bundles.hpp"
#include "core/bundles/real_pairs.hpp"
#include "core/bundles/score.hpp"
#include "core/constraints/search_order.hpp"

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

inline bool may_have_bundles(const BundlesRequest& request, const SearchOrder& order) {
  return request.k > 0 && order.size() >= 2 && request.max_size >= std::max<size_t>(order.least_size(), 2);
}

// What all threads read.
struct BundleTask {
  const BundlesRequest& request;
  const SearchOrder& order;
  const ClassedBaskets& baskets;
  const SplitTest& test;
  const Vector<RealPairs>& pairs;  // by rank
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
    Utility shorter_reach = 0;  // the same, stopping short of max_size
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

    std::span<const Holder> holders_of(const Column& column) const {
      return std::span(holders).subspan(column.end_holder - column.support, column.support);
    }
    void clear(size_t class_count) {
      columns.clear();
      rows.clear();
      class_supports.assign(class_count, 0);
    }
  };

  void open_root(Rank root, Table& table);
  void open_child(const Table& parent, uint32_t column, Table& table);
  // column_at(place) gives a line's column in this table, or no_column, and line_at(place) the rest of it.
  template <class ColumnAt, class LineAt>
  void add_row(Table& table, Holder row, const ColumnAt& column_at, const LineAt& line_at);
  bool choose_columns(Table& table);
  void deliver(Table& table);
  void explore(Table& table);
  void weigh(const Column& column, std::span<const Holder> holders);
  bool may_grow(const Table& table, uint32_t column);
  bool may_win_tie(const Table& table, uint32_t column, double chance_share) const;
  bool is_within_reach(Utility utility, Count support, double chance_share);
  bool shares_too_much(Rank rank) const;
  bool is_listable(size_t size) const;

  const BundleTask& task_;
  Evidence evidence_;
  Vector<Rank> prefix_;
  Vector<std::unique_ptr<Table>> tables_;  // by the size of the prefix, less one
  Vector<uint32_t> column_of_rank_;        // no_column between uses
  Vector<uint32_t> new_columns_;
  Vector<uint32_t> kept_places_;
  Vector<Utility> magnitudes_;
  Admitted admitted_ = Admitted::any;
  float floor_ = 0;
  RootResult result_;
};

}  // namespace itemsets
