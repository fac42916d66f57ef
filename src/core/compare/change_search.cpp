#include "core/compare/change_search.hpp"

#include "core/topk/task.hpp"
#include "core/window/reach.hpp"

namespace itemsets {
namespace {

// An itemset's change is a sum over rows. A bound adds up only the rows that can raise it, since a further
// item may rid the itemset of all the others.
template <class Amount>
Amount gain_of(Amount amount) {
  return std::max<Amount>(amount, 0);
}

template <class Amount>
struct Lines {
  const Rank* ranks;
  const Amount* amounts;
};

// One thread's depth-first search. Amount holds any sum of weighted utilities.
template <class Amount>
class ChangeSearch {
 public:
  ChangeSearch(const SearchOrder& order, const CompareRequest& request, ChangeBoard& board)
      : order_(order), request_(request), board_(board) {}

  // Tries the itemsets whose highest rank is the root's. None of them changed by more than `reach`.
  void search(Rank root, Amount reach, const Periods& periods, Lines<Amount> lines) {
    read_threshold();
    if (reach < threshold_) return;
    tallies_.resize(order_.size(), {});
    met_.resize(order_.size() + 1);
    root_holders_.clear();
    for (const auto [row, line] : periods.sales[root])
      root_holders_.push_back({periods.starts[row], line, periods.supports[row], lines.amounts[line]});
    prefix_.assign(1, root);
    explore(root_holders_, lines);
  }

 private:
  static constexpr uint32_t no_column = UINT32_MAX;

  // A row that holds the prefix.
  struct Holder {
    uint32_t first_line;  // with end_line, the lines that may extend the prefix
    uint32_t end_line;
    Supports supports;
    Amount change;  // the prefix's
  };
  // Of the prefix and one more item.
  struct Tally {
    Amount change = 0;
    Amount reach = 0;  // with any further items, of whatever rank
    Supports supports{0, 0};
    uint32_t rows = 0;
    uint32_t column = no_column;
  };
  // An item that may be in a larger itemset that places.
  struct Column {
    Rank rank;
    uint32_t first_holder;
    uint32_t end_holder;
    Amount reach;          // with further items of lower ranks
    Amount shorter_reach;  // the same, stopping short of max_size
  };
  // A prefix's rows, cut down to its columns.
  struct Table {
    Vector<Column> columns;  // by ascending rank
    Vector<Rank> ranks;
    Vector<Amount> amounts;
    Vector<Holder> holders;  // of each column, end to end
  };

  void explore(std::span<const Holder> holders, Lines<Amount> lines) {
    check_depth(prefix_.size());
    const uint32_t room = request_.max_size - prefix_.size();
    const std::span<const Rank> met =
        room == 1 ? tally<false>(holders, lines, room) : tally<true>(holders, lines, room);
    offer(met);
    if (tables_.size() < prefix_.size()) tables_.push_back(std::make_unique<Table>());
    Table& table = *tables_[prefix_.size() - 1];
    table.columns.clear();
    if (room > 1) project(holders, lines, met, room, table);
    for (const Rank rank : met) tallies_[rank] = {};

    const Rank least_rank = order_.least_rank_at(prefix_.size());
    for (size_t place = 1; place < table.columns.size(); ++place) {
      const Column& column = table.columns[place];
      if (column.rank < least_rank || column.reach < threshold_) continue;
      prefix_.push_back(column.rank);
      if (column.reach > threshold_ || may_win_tie(column, std::span(table.columns).first(place)))
        explore({&table.holders[column.first_holder], column.end_holder - column.first_holder},
                {table.ranks.data(), table.amounts.data()});
      prefix_.pop_back();
    }
  }

  // Returns the ranks that it met. `room` is how many items the prefix may still take.
  template <bool with_reach>
  std::span<const Rank> tally(std::span<const Holder> holders, Lines<Amount> lines, uint32_t room) {
    Tally* __restrict tallies = tallies_.data();
    Rank* __restrict met = met_.data();
    size_t met_count = 0;
    for (const Holder holder : holders) {
      checkpoint();
      BasicReach<Amount> all;
      if constexpr (with_reach)
        for (size_t line = holder.first_line; line < holder.end_line; ++line) all.add(lines.amounts[line]);
      const Amount most = all.of(room);
      const Amount most_besides = all.of(room - 1);
      for (size_t line = holder.first_line; line < holder.end_line; ++line) {
        const Amount amount = lines.amounts[line];
        Tally& own = tallies[lines.ranks[line]];
        met[met_count] = lines.ranks[line];
        met_count += own.rows++ == 0 ? 1 : 0;
        own.change += holder.change + amount;
        own.supports += holder.supports;
        if constexpr (with_reach) own.reach += gain_of(holder.change + std::min(most, amount + most_besides));
      }
    }
    return {met, met_count};
  }

  // A single item on the board may have changed by more than Amount holds. Then nothing here can place.
  void read_threshold() {
    threshold_ = std::min<WideAmount>(board_.threshold(), std::numeric_limits<Amount>::max());
  }

  bool is_frequent(const Tally& tally) const {
    return std::max(tally.supports.before, tally.supports.after) >= request_.min_support;
  }

  void offer(std::span<const Rank> met) {
    if (prefix_.size() + 1 < std::max<size_t>(request_.min_size, order_.least_size())) return;
    const Rank least_rank = order_.least_rank_at(prefix_.size());
    for (const Rank rank : met) {
      const Tally& own = tallies_[rank];
      if (own.change < threshold_ || rank < least_rank || !is_frequent(own)) continue;
      checkpoint();
      board_.offer({own.change, items_with(rank)});
      read_threshold();
    }
  }

  void project(std::span<const Holder> holders, Lines<Amount> lines, std::span<const Rank> met, uint32_t room,
               Table& table) {
    for (const Rank rank : met)
      if (tallies_[rank].reach >= threshold_ && is_frequent(tallies_[rank]))
        table.columns.push_back({rank, 0, 0, 0, 0});
    if (table.columns.size() < 2) return;
    std::ranges::sort(table.columns, {}, &Column::rank);
    uint32_t line_count = 0;
    for (Column& column : table.columns) {
      tallies_[column.rank].column = &column - table.columns.data();
      column.first_holder = column.end_holder = line_count;
      line_count += tallies_[column.rank].rows;
    }
    // One more, since each line is written before it is known to stay.
    Rank* __restrict ranks = make_room(table.ranks, line_count + 1);
    Amount* __restrict amounts = make_room(table.amounts, line_count + 1);
    make_room(table.holders, line_count);

    uint32_t end = 0;
    for (const Holder holder : holders) {
      checkpoint();
      const uint32_t first = end;
      for (size_t line = holder.first_line; line < holder.end_line; ++line) {
        ranks[end] = lines.ranks[line];
        amounts[end] = lines.amounts[line];
        end += tallies_[lines.ranks[line]].column != no_column ? 1 : 0;
      }
      BasicReach<Amount> earlier;
      for (uint32_t line = first + 1; line < end; ++line) {
        earlier.add(amounts[line - 1]);
        Column& column = table.columns[tallies_[ranks[line]].column];
        const Amount change = holder.change + amounts[line];
        column.reach += gain_of(change + earlier.of(room - 1));
        column.shorter_reach += gain_of(change + earlier.of(room - 2));
        table.holders[column.end_holder++] = {first, line, holder.supports, change};
      }
    }
  }

  // Whether an extension of the prefix could place with a change equal to the threshold. A standing order of
  // many like items has more ties than could be tried.
  bool may_win_tie(const Column& own, std::span<const Column> earlier) const {
    checkpoint();
    Vector<Rank> candidates(earlier.size());
    std::ranges::transform(earlier, candidates.begin(), &Column::rank);
    const size_t count = own.shorter_reach < threshold_ ? request_.max_size - prefix_.size() : 1;
    return board_.admits({threshold_, order_.first_extension(prefix_, std::move(candidates), count)});
  }

  Vector<ItemId> items_with(Rank rank) {
    prefix_.push_back(rank);
    Vector<ItemId> items = order_.items_of(prefix_);
    prefix_.pop_back();
    return items;
  }

  const SearchOrder& order_;
  const CompareRequest& request_;
  ChangeBoard& board_;
  Amount threshold_ = 0;  // the board's, when last read
  Vector<Rank> prefix_;
  Vector<Tally> tallies_;  // by rank; blank between uses
  Vector<Rank> met_;
  Vector<Holder> root_holders_;
  Vector<std::unique_ptr<Table>> tables_;  // by the size of the prefix, less one
};

template <class Amount>
void search_in(const Periods& periods, const SearchOrder& order, const CompareRequest& request,
               Weights weights, ChangeBoard& board) {
  Vector<Amount> amounts(periods.ranks.size());
  Vector<Amount> reaches(order.size(), 0);
  for (size_t row = 0; row < periods.supports.size(); ++row) {
    checkpoint();
    BasicReach<Amount> earlier;
    for (size_t first = periods.starts[row], end = periods.starts[row + 1], line = first; line < end;
         ++line) {
      const auto [before, after] = periods.utilities[line];
      const Amount amount = amounts[line] = Amount{before} * weights.before + Amount{after} * weights.after;
      if (line > first) reaches[periods.ranks[line]] += gain_of(amount + earlier.of(request.max_size - 1));
      earlier.add(amount);
    }
  }
  Vector<std::optional<ChangeSearch<Amount>>> searches(worker_count());
  const Rank first_root = order.least_rank_at(0);
  parallel_for(order.size() - first_root, [&](unsigned worker, size_t index) {
    if (!searches[worker]) searches[worker].emplace(order, request, board);
    const Rank root = first_root + index;
    searches[worker]->search(root, reaches[root], periods, {periods.ranks.data(), amounts.data()});
  });
}

}  // namespace

void search_changes(const Periods& periods, const SearchOrder& order, const CompareRequest& request,
                    Weights weights, ChangeBoard& board) {
  BeforeAndAfter<WideAmount> turnovers{0, 0};
  for_each_step(periods.utilities.size(), [&](size_t line) {
    turnovers += {magnitude(periods.utilities[line].before), magnitude(periods.utilities[line].after)};
  });
  const WideAmount turnover =
      turnovers.before * magnitude(weights.before) + turnovers.after * magnitude(weights.after);
  // Without per_basket it is always less.
  if (turnover < 2 * turnover_limit) {
    search_in<int64_t>(periods, order, request, weights, board);
  } else {
    search_in<WideAmount>(periods, order, request, weights, board);
  }
}

}  // namespace itemsets
