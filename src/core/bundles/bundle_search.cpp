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
  }
  prefix_.push_back(root);
  open_root(root, *tables_[0]);
  explore(*tables_[0]);
  return std::move(result_);
}

void BundleSearch::open_root(Rank root, Table& table) {
  const ClassedBaskets& baskets = task_.baskets;
  root_holders_.clear();
  for (const auto [basket, line] : baskets.sales[root])
    root_holders_.push_back({baskets.starts[basket], line, baskets.utilities[line], baskets.classes[basket],
                             task_.spent[line] == 0});
  table.columns.clear();
  for (const Rank partner : task_.partners[root]) {
    column_of_rank_[partner] = table.columns.size();
    table.columns.push_back({.rank = partner});
  }
  fill(table, root_holders_, [&](uint32_t line) {
    return Line{column_of_rank_[baskets.ranks[line]], task_.spent[line] == 0, baskets.utilities[line]};
  });
  for (const Rank partner : task_.partners[root]) column_of_rank_[partner] = no_column;
  // The baskets in which the root is alone count too.
  std::ranges::copy(baskets.supports_of(root), table.class_supports.begin());
}

// A real itemset has only real subsets, so the columns are the parent's open ones that pair with the item.
void BundleSearch::open_child(const Table& parent, uint32_t column, Table& table) {
  const Column& own = parent.columns[column];
  const Vector<Rank>& partners = task_.partners[own.rank];
  table.columns.clear();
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
  fill(table, std::span(parent.holders).subspan(own.end_holder - own.support, own.support),
       [&](uint32_t place) {
         Line line = parent.lines[place];
         line.column = new_columns_[line.column];
         return line;
       });
}

template <class LineAt>
void BundleSearch::fill(Table& table, std::span<const Holder> holders, const LineAt& line_at) {
  table.class_supports.assign(task_.baskets.class_count(), 0);
  table.rows.clear();
  uint32_t end = 0;
  for (Holder row : holders) {
    checkpoint();
    ++table.class_supports[row.size_class];
    const size_t room = size_t{end} + (row.end_line - row.first_line);
    if (table.lines.size() < room) table.lines.resize(2 * room);
    Line* __restrict lines = table.lines.data();
    const uint32_t first = end;
    for (uint32_t place = row.first_line; place < row.end_line; ++place) {
      const Line line = line_at(place);
      lines[end] = line;
      end += line.column != no_column ? 1 : 0;
    }
    if (end == first) continue;
    row.first_line = first;
    row.end_line = end;
    table.rows.push_back(row);
    for (Line& line : std::span(lines + first, lines + end)) {
      line.is_fresh &= row.is_fresh;
      Column& column = table.columns[line.column];
      ++column.support;
      column.fresh_support += line.is_fresh ? 1 : 0;
      column.size_classes |= 1U << row.size_class;
      column.gains += std::max<Utility>(row.utility + line.utility, 0) & -Utility{line.is_fresh};
    }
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
        overlap_of(table.class_supports, baskets.supports_of(column.rank), baskets.class_sizes());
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
      if (end > row.first_line)
        column.reach += std::max<Utility>(utility + earlier.of(further_items), 0) & if_fresh;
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
    for_each_extension([&](uint32_t /*column*/, const Column& own) {
      weigh(own, std::span(table.holders).subspan(own.end_holder - own.support, own.support));
    });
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
      least = std::min(least, static_cast<double>(baskets.supports_of(rank)[size_class]) /
                                  baskets.class_sizes()[size_class]);
    }
    chance_share = std::max(chance_share, least);
  }
  // A little less, lest rounding put the bound below a score.
  constexpr double rounding = 1e-14;
  chance_share *= 1 - rounding;
  if (!is_within_reach(own.reach, own.support, chance_share)) return false;

  // A standing order of many like items has more ties than could be tried.
  if (score_of(own.reach, own.support, chance_share) == result_.best.score) {
    const auto earlier = std::span(table.columns).first(column);
    const auto item_of = [&](const Column& other) { return task_.order.item_of(other.rank); };
    Vector<Rank> first_extension = prefix_;
    first_extension.push_back(std::ranges::min(earlier, {}, item_of).rank);
    if (!wins_tie(task_.order.items_of(first_extension), result_.best.items)) {
      result_.ceilings.raise(result_.best.score, chance_share);
      return false;
    }
  }
  return prefix_.size() == 2 || evidence_.expected_support(prefix_).has_value();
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
