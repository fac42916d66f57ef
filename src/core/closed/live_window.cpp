#include "core/closed/live_window.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "core/closed/count.hpp"

namespace itemsets::closed {
namespace {

constexpr uint32_t none = UINT32_MAX;

Vector<ItemId> distinct(std::span<const ItemId> lines) {
  Vector<ItemId> items;
  std::ranges::unique_copy(lines, std::back_inserter(items));
  return items;
}

}  // namespace

LiveWindow::LiveWindow(const Value& value, Count min_support, Histogram histogram)
    : min_support_(min_support),
      histogram_(std::move(histogram)),
      keys_(value.segments().front().key_kind),
      items_(value.segments().front().item_kind) {
  Vector<Items> baskets;
  for (const Segment& stored : value.segments()) {
    const Batch segment = decode(stored);
    for (Count basket = 0; basket < segment.basket_count(); ++basket) {
      checkpoint();
      const uint32_t key = keys_.intern(segment.keys[basket]);
      if (key == baskets.size()) baskets.emplace_back();
      const Items items = numbered_items(segment, basket);
      baskets[key].insert(baskets[key].end(), items.begin(), items.end());
    }
  }
  row_of_key_.assign(baskets.size(), none);
  for (size_t key = 0; key < baskets.size(); ++key) {
    checkpoint();
    std::ranges::sort(baskets[key]);
    store(row_of_key_[key], baskets[key]);
  }
}

bool LiveWindow::add(const Batch& segment, Count basket, uint64_t& budget) {
  uint32_t& row = row_of(segment, basket);
  Items lines;
  std::ranges::merge(lines_of(row), numbered_items(segment, basket), std::back_inserter(lines));
  return replace(row, lines, budget);
}

bool LiveWindow::remove(const Batch& segment, Count basket, uint64_t& budget) {
  uint32_t& row = row_of(segment, basket);
  Items lines;
  std::ranges::set_difference(lines_of(row), numbered_items(segment, basket), std::back_inserter(lines));
  return replace(row, lines, budget);
}

std::span<const ItemId> LiveWindow::lines_of(uint32_t row) const {
  if (row == none) return {};
  return {lines_.data() + rows_[row].begin, lines_.data() + rows_[row].end};
}

LiveWindow::Items LiveWindow::numbered_items(const Batch& segment, Count basket) {
  Items items;
  items.reserve(segment.items_of(basket).size());
  for (const ItemId item : segment.items_of(basket)) items.push_back(items_.intern(segment.item_names[item]));
  std::ranges::sort(items);
  rows_with_item_.resize(items_.names().size());
  column_of_item_.resize(items_.names().size(), none);
  return items;
}

uint32_t& LiveWindow::row_of(const Batch& segment, Count basket) {
  const uint32_t key = keys_.intern(segment.keys[basket]);
  row_of_key_.resize(keys_.names().size(), none);
  return row_of_key_[key];
}

bool LiveWindow::replace(uint32_t& row, const Items& lines, uint64_t& budget) {
  const Items before = distinct(lines_of(row));
  const Items after = distinct(lines);
  retire(row);
  if (before != after && !(recount_within(before, false, budget) && recount_within(after, true, budget)))
    return false;
  store(row, lines);
  return true;
}

void LiveWindow::retire(uint32_t& row) {
  if (row == none) return;
  for (const ItemId item : distinct(lines_of(row)))
    rows_with_item_[item].erase(std::ranges::lower_bound(rows_with_item_[item], row));
  row = none;
  --basket_count_;
}

void LiveWindow::store(uint32_t& row, const Items& lines) {
  if (lines.empty()) return;
  row = static_cast<uint32_t>(rows_.size());
  rows_.push_back({lines_.size(), lines_.size() + lines.size()});
  group_of_row_.push_back(0);
  lines_.insert(lines_.end(), lines.begin(), lines.end());
  for (const ItemId item : lines) {
    Vector<uint32_t>& rows = rows_with_item_[item];
    if (rows.empty() || rows.back() != row) rows.push_back(row);
  }
  ++basket_count_;
}

// The basket is not among the rows.
bool LiveWindow::recount_within(const Items& basket, bool entering, uint64_t& budget) {
  if (basket.empty()) return true;
  Table table = table_within(basket);
  const auto apply = [&](bool adding) {
    const std::optional<Histogram> counts = count_closed(table, min_support_, budget);
    if (!counts) return false;
    if (histogram_.size() < counts->size()) histogram_.resize(counts->size(), 0);
    uint64_t visited = 0;
    for (size_t support = 0; support < counts->size(); ++support) {
      histogram_[support] += adding ? (*counts)[support] : 0 - (*counts)[support];
      visited += (*counts)[support];
    }
    budget -= visited;
    return true;
  };
  if (!apply(!entering)) return false;

  // With the basket among them, no item from outside it is in all the rows of any set.
  for (Table::Row& row : table.rows) row.end = row.split;
  const auto begin = static_cast<uint32_t>(table.cells.size());
  for (uint32_t column = table.candidate_count; column-- > 0;) table.cells.push_back(column);
  table.rows.push_back({begin, begin + table.candidate_count, begin + table.candidate_count, 1});
  return apply(entering);
}

// Starts with all rows in group 0, and splits the groups by one item after another.
void LiveWindow::group_rows(const Items& basket) {
  groups_.assign(1, {none, none, none, none});
  grouped_rows_.clear();
  for (uint32_t column = 0; column < basket.size(); ++column) {
    checkpoint();
    for (const uint32_t row : rows_with_item_[basket[column]]) {
      const uint32_t group = group_of_row_[row];
      if (group == 0) grouped_rows_.push_back(row);
      if (groups_[group].split_column != column) {
        groups_[group].split_column = column;
        groups_[group].child = static_cast<uint32_t>(groups_.size());
        groups_.push_back({group, column, none, none});
      }
      group_of_row_[row] = groups_[group].child;
    }
  }
}

// The basket's items are the candidates, and all others are excluded.
Table LiveWindow::table_within(const Items& basket) {
  group_rows(basket);
  Table table;
  table.candidate_count = static_cast<uint32_t>(basket.size());
  const auto column_of = [&](ItemId item) {
    if (column_of_item_[item] == none) {
      column_of_item_[item] = static_cast<uint32_t>(table.columns.size());
      table.columns.push_back({item, 0});
    }
    return column_of_item_[item];
  };
  for (const ItemId item : basket) column_of(item);

  Vector<uint32_t> place_of_group(groups_.size(), none);
  for (const uint32_t row : grouped_rows_) {
    checkpoint(row);
    const uint32_t group = std::exchange(group_of_row_[row], 0);
    if (place_of_group[group] != none) {
      Table::Row& merged = table.rows[place_of_group[group]];
      ++merged.weight;
      if (merged.split == merged.end) continue;
      const auto gone = std::remove_if(
          table.cells.begin() + merged.split, table.cells.begin() + merged.end, [&](uint32_t column) {
            return !std::ranges::binary_search(lines_of(row), table.columns[column].item);
          });
      merged.end = static_cast<uint32_t>(gone - table.cells.begin());
      continue;
    }
    place_of_group[group] = static_cast<uint32_t>(table.rows.size());
    const auto begin = static_cast<uint32_t>(table.cells.size());
    for (uint32_t step = group; step != 0; step = groups_[step].parent)
      table.cells.push_back(groups_[step].column);
    const auto split = static_cast<uint32_t>(table.cells.size());
    ItemId previous = none;
    for (const ItemId item : lines_of(row))
      if (std::exchange(previous, item) != item && column_of(item) >= table.candidate_count)
        table.cells.push_back(column_of(item));
    table.rows.push_back({begin, split, static_cast<uint32_t>(table.cells.size()), 1});
  }
  for (const Table::Column& column : table.columns) column_of_item_[column.item] = none;
  return table;
}

}  // namespace itemsets::closed
