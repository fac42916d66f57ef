#include "core/bundles/bundle_search.hpp"

#include "core/window/reach.hpp"

namespace itemsets {

BundleSearch::BundleSearch(const BundleTask& task) : task_(task), evidence_(task.baskets, task.test) {}

RootResult BundleSearch::search(Rank root, Admitted admitted, float floor) {
  admitted_ = admitted;
  floor_ = floor;
  result_ = {};
  prefix_.clear();
  if (shares_too_much(root)) return {};
  if (tables_.empty()) {
    tables_.push_back(std::make_unique<Table>());
    column_of_rank_.assign(task_.order.size(), no_column);
    kept_places_.resize(task_.order.size());
  }
  prefix_.push_back(root);
  open_root(root, *tables_[0]);
  explore(*tables_[0]);
  return std::move(result_);
}

void BundleSearch::open_root(Rank root, Table& table) {
  const ClassedBaskets& baskets = task_.baskets;
  table.clear(baskets.class_count());
  for (const Rank partner : task_.pairs[root].partners) {
    column_of_rank_[partner] = table.columns.size();
    table.columns.push_back({.rank = partner});
  }
  const Rank* ranks = baskets.ranks();
  const Utility* utilities = baskets.utilities();
  const uint8_t* spent = task_.spent.data();
  const uint32_t* column_of_rank = column_of_rank_.data();
  const std::span<const Sale> sales = baskets.sales_of(root);
  for (size_t at = 0; at < sales.size(); ++at) {
    baskets.prefetch_after(sales, at);
    const auto [basket, own] = sales[at];
    add_row(
        table, {baskets.first_line(basket), own, utilities[own], baskets.class_of(basket), spent[own] == 0},
        [&](uint32_t line) { return column_of_rank[ranks[line]]; },
        [&](uint32_t line) { return Line{no_column, spent[line] == 0, utilities[line]}; });
  }
  for (const Rank partner : task_.pairs[root].partners) column_of_rank_[partner] = no_column;
}

// A real itemset has only real subsets, so the columns are the parent's open ones that pair with the item.
void BundleSearch::open_child(const Table& parent, uint32_t column, Table& table) {
  const Column& own = parent.columns[column];
  const Vector<Rank>& partners = task_.pairs[own.rank].partners;
  table.clear(task_.baskets.class_count());
  make_room(new_columns_, column);
  auto partner = partners.begin();
  for (uint32_t earlier = 0; earlier < column; ++earlier) {
    const Column& other = parent.columns[earlier];
    while (partner != partners.end() && *partner < other.rank) ++partner;
    const bool stays = other.is_open && partner != partners.end() && *partner == other.rank;
    new_columns_[earlier] = stays ? table.columns.size() : no_column;
    if (stays) table.columns.push_back({.rank = other.rank});
  }
  if (table.columns.empty()) return;
  for (const Holder& holder : parent.holders_of(own))
    add_row(
        table, holder, [&](uint32_t place) { return new_columns_[parent.lines[place].column]; },
        [&](uint32_t place) { return parent.lines[place]; });
}

template <class ColumnAt, class LineAt>
void BundleSearch::add_row(Table& table, Holder row, const ColumnAt& column_at, const LineAt& line_at) {
  checkpoint();
  ++table.class_supports[row.size_class];
  // Few of a root's lines stay, so they are picked before any is copied.
  uint32_t* __restrict kept = kept_places_.data();
  size_t count = 0;
#pragma GCC unroll 4
  for (uint32_t place = row.first_line; place < row.end_line; ++place) {
    kept[count] = place;
    count += column_at(place) != no_column ? 1 : 0;
  }
  if (count == 0) return;

  row.first_line = table.rows.empty() ? 0 : table.rows.back().end_line;
  row.end_line = row.first_line + count;
  table.rows.push_back(row);
  if (table.lines.size() < row.end_line) table.lines.resize(size_t{2} * row.end_line);
  Line* lines = &table.lines[row.first_line];
  for (const uint32_t place : std::span(kept, count)) {
    const Line source = line_at(place);
    const Line line = *lines++ = {column_at(place), source.is_fresh && row.is_fresh, source.utility};
    Column& column = table.columns[line.column];
    ++column.support;
    column.fresh_support += line.is_fresh ? 1 : 0;
    column.size_classes |= 1U << row.size_class;
    column.gains += std::max<Utility>(row.utility + line.utility, 0) & -Utility{line.is_fresh};
  }
}

// Opens the columns that pass the one split that the table can test: the prefix against the item.
bool BundleSearch::choose_columns(Table& table) {
  const ClassedBaskets& baskets = task_.baskets;
  const bool is_last = prefix_.size() + 1 == task_.request.max_size;
  uint32_t holder_count = 0;
  for (Column& column : table.columns) {
    checkpoint();
    if (column.fresh_support < task_.test.min_support()) continue;
    if (is_last && !is_within_reach(column.gains, column.support, 0)) continue;
    const Overlap overlap =
        overlap_of(table.class_supports, baskets.class_supports_of(column.rank), baskets.class_sizes());
    if (is_last && !is_within_reach(column.gains, column.support, overlap.expected / column.support))
      continue;
    if (prefix_.size() > 1 && !task_.test.passes(column.support, overlap)) continue;
    if (shares_too_much(column.rank)) continue;
    column.is_open = true;
    column.least_expected = overlap.expected;
    column.end_holder = holder_count;
    holder_count += column.support;
  }
  make_room(table.holders, holder_count);
  return holder_count > 0;
}

// Drops the lines of the closed columns, and lists the baskets of each open one.
void BundleSearch::deliver(Table& table) {
  const uint32_t further_items = task_.request.max_size - prefix_.size() - 1;
  for (const Holder& row : table.rows) {
    checkpoint();
    Reach earlier;
    uint32_t end = row.first_line;
    for (uint32_t place = row.first_line; place < row.end_line; ++place) {
      const Line line = table.lines[place];
      Column& column = table.columns[line.column];
      if (!column.is_open) continue;
      const Utility utility = row.utility + line.utility;
      const Utility if_fresh = -Utility{line.is_fresh};
      if (end > row.first_line && further_items > 0) {
        column.reach += std::max<Utility>(utility + earlier.of(further_items), 0) & if_fresh;
        column.shorter_reach += std::max<Utility>(utility + earlier.of(further_items - 1), 0) & if_fresh;
      }
      table.holders[column.end_holder++] = {row.first_line, end, utility, row.size_class, line.is_fresh};
      earlier.add(line.utility & if_fresh);
      table.lines[end++] = line;
    }
  }
}

void BundleSearch::explore(Table& table) {
  if (!choose_columns(table)) return;
  deliver(table);
  const size_t size = prefix_.size() + 1;
  const Rank least_rank = task_.order.least_rank_at(prefix_.size());
  const auto for_each_extension = [&](const auto& visit) {
    for (uint32_t column = 0; column < table.columns.size(); ++column) {
      if (!table.columns[column].is_open || table.columns[column].rank < least_rank) continue;
      checkpoint();
      prefix_.push_back(table.columns[column].rank);
      visit(column, table.columns[column]);
      prefix_.pop_back();
    }
  };
  // All the scores of this level come first, since they raise the floor.
  if (is_listable(size)) {
    for_each_extension([&](uint32_t /*column*/, const Column& own) { weigh(own, table.holders_of(own)); });
  }
  if (size >= task_.request.max_size) return;
  if (tables_.size() < size) tables_.push_back(std::make_unique<Table>());
  for_each_extension([&](uint32_t column, const Column& /*own*/) {
    if (!may_grow(table, column)) return;
    Table& child = *tables_[size - 1];
    open_child(table, column, child);
    explore(child);
  });
}

// Scores the prefix, which ends in that column.
void BundleSearch::weigh(const Column& column, std::span<const Holder> holders) {
  if (!is_within_reach(column.gains, column.support, column.least_expected / column.support)) return;
  const std::optional<double> expected =
      prefix_.size() == 2 ? column.least_expected : evidence_.expected_support(prefix_);
  if (!expected) return;
  const double chance_share = *expected / column.support;
  if (!is_within_reach(column.gains, column.support, chance_share)) return;

  Utility utility = 0;
  magnitudes_.clear();
  for (const Holder& holder : holders) {
    utility += holder.utility;
    if (holder.utility != 0) magnitudes_.push_back(std::abs(holder.utility));
  }
  if (utility <= 0) return;
  const auto median = magnitudes_.begin() + std::ssize(magnitudes_) / 2;
  std::ranges::nth_element(magnitudes_, median);
  const Utility cap = most_usual_baskets * *median;
  Utility gains = 0;
  Utility losses = 0;
  for (const Holder& holder : holders)
    if (holder.is_fresh) (holder.utility > 0 ? gains : losses) += std::clamp(holder.utility, -cap, cap);

  result_.ceilings.raise(score_of(gains, column.support, chance_share), chance_share);
  const float score = score_of(gains + losses, column.support, chance_share);
  if (score <= 0 || score < floor_) return;
  Candidate candidate{score, is_weak(chance_share), task_.order.items_of(prefix_), prefix_};
  if (candidate.beats(result_.best)) result_.best = std::move(candidate);
  floor_ = score;
}

// Whether an extension of the prefix, which ends in that column, may be the root's best itemset.
bool BundleSearch::may_grow(const Table& table, uint32_t column) {
  const Column& own = table.columns[column];
  if (!is_within_reach(own.reach, own.support, 0)) return false;

  // Split from the rest, an item is expected in its share of the baskets of whichever classes they are in.
  const ClassedBaskets& baskets = task_.baskets;
  double chance_share = 0;
  for (const Rank rank : prefix_) {
    double least = 1;
    for (uint32_t rest = own.size_classes; rest != 0; rest &= rest - 1) {
      const int size_class = std::countr_zero(rest);
      least = std::min(least, static_cast<double>(baskets.class_supports_of(rank)[size_class]) /
                                  baskets.class_sizes()[size_class]);
    }
    chance_share = std::max(chance_share, least);
  }
  // A little less, lest rounding put the bound below a score.
  constexpr double rounding = 1e-14;
  chance_share *= 1 - rounding;
  if (!is_within_reach(own.reach, own.support, chance_share)) return false;

  if (score_of(own.reach, own.support, chance_share) == result_.best.score &&
      !may_win_tie(table, column, chance_share)) {
    result_.ceilings.raise(result_.best.score, chance_share);
    return false;
  }
  return prefix_.size() == 2 || evidence_.expected_support(prefix_).has_value();
}

// A standing order of many like items has more ties than could be tried.
bool BundleSearch::may_win_tie(const Table& table, uint32_t column, double chance_share) const {
  const Column& own = table.columns[column];
  const bool takes_max_size = score_of(own.shorter_reach, own.support, chance_share) < result_.best.score;
  Vector<Rank> candidates;
  candidates.reserve(column);
  for (const Column& other : std::span(table.columns).first(column))
    if (other.is_open) candidates.push_back(other.rank);
  const size_t count = takes_max_size ? task_.request.max_size - prefix_.size() : 1;
  return wins_tie(task_.order.first_extension(prefix_, std::move(candidates), count), result_.best.items);
}

// Takes bounds on the terms of a score. If it says no, the ceilings take note of what is passed over.
bool BundleSearch::is_within_reach(Utility utility, Count support, double chance_share) {
  const float bound = score_of(utility, support, chance_share);
  if (bound >= floor_ && bound > 0 && (admitted_ == Admitted::any || !is_weak(chance_share))) return true;
  result_.ceilings.raise(bound, chance_share);
  return false;
}

// Whether the prefix and this item have too many items of an earlier bundle.
bool BundleSearch::shares_too_much(Rank rank) const {
  if (task_.bundles_with.empty()) return false;
  return std::ranges::any_of(task_.bundles_with[rank], [&](uint32_t bundle) {
    const auto is_shared = [&](Rank other) {
      return std::ranges::binary_search(task_.bundles_with[other], bundle);
    };
    return std::cmp_greater_equal(std::ranges::count_if(prefix_, is_shared), task_.request.max_shared_items);
  });
}

bool BundleSearch::is_listable(size_t size) const {
  return size >= task_.request.min_size && size >= task_.order.least_size();
}

}  // namespace itemsets
