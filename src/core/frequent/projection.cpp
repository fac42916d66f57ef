#include "core/frequent/projection.hpp"

#include "core/topk/task.hpp"

namespace itemsets {
namespace {

constexpr uint32_t no_column = UINT32_MAX;

size_t words_for(size_t row_count) { return (row_count + 63) / 64; }

}  // namespace

Projection::Projection(const RankedBaskets& baskets, Extent extent, bool tallies_gains)
    : baskets_(baskets),
      extent_(extent),
      supports_(baskets.item_count(), 0),
      gains_(tallies_gains ? baskets.item_count() : 0, 0),
      next_cells_(baskets.item_count(), no_column),
      steps_(1) {}

template <bool with_gains>
void Projection::tally_lines(uint64_t min_support) {
  Count* __restrict supports = supports_.data();
  Utility* __restrict gains = gains_.data();
  const Rank* ranks = baskets_.ranks();
  const Utility* utilities = baskets_.utilities();
  const std::span<const Sale> sales = tallied_sales_;
  for (size_t at = 0; at < sales.size(); ++at) {
    checkpoint();
    baskets_.prefetch_after(sales, at);
    if constexpr (with_gains) __builtin_prefetch(utilities + baskets_.line_ahead(sales, at));
    const size_t first = baskets_.first_line(sales[at].basket);
    const size_t end = end_of(sales[at]);
    tallied_lines_ += end - first;
    for (size_t line = first; line < end; ++line) {
      const Rank rank = ranks[line];
      if (++supports[rank] == min_support) [[unlikely]]
        frequent_.push_back(rank);
      if constexpr (with_gains) gains[rank] += std::max<Utility>(utilities[line], 0);
    }
  }
}

void Projection::clear_tallies() {
  // Wiping takes about as long for this many items as reading one line again.
  constexpr size_t items_for_a_line = 16;
  if (std::exchange(tallied_lines_, 0) * items_for_a_line >= supports_.size()) {
    std::ranges::fill(supports_, 0);
    std::ranges::fill(gains_, 0);
    return;
  }
  for (const Sale sale : tallied_sales_) {
    for (uint32_t line = baskets_.first_line(sale.basket), end = end_of(sale); line < end; ++line) {
      supports_[baskets_.ranks()[line]] = 0;
      if (!gains_.empty()) gains_[baskets_.ranks()[line]] = 0;
    }
  }
}

std::span<const Rank> Projection::tally(Rank root, uint64_t min_support) {
  clear_tallies();
  frequent_.clear();
  tallied_sales_ = baskets_.sales_of(root);
  gains_.empty() ? tally_lines<false>(min_support) : tally_lines<true>(min_support);
  std::erase(frequent_, root);
  return frequent_;
}

void Projection::open(Rank root, std::span<const Rank> ranks) {
  const std::span<const Sale> sales = baskets_.sales_of(root);
  lay_out_columns(ranks, sales.size());
  if (!ranks.empty()) fill_columns(sales);
  make_room(step_cells_, sales.size());
  make_room(selected_cells_, sales.size());
  selected_column_.reset();
  itemset_.assign(1, root);
  // No column has the spare bits of the last word.
  steps_[0].rows.assign(words_for(sales.size()), UINT64_MAX);
  steps_[0].has_utilities = false;
}

void Projection::lay_out_columns(std::span<const Rank> ranks, size_t row_count) {
  const size_t words = words_for(row_count);
  // A word takes about as long to read as a cell, and no more memory.
  const auto has_bits = [&](Rank rank) { return supports_[rank] >= words; };
  size_t cell_count = 0;
  for (const Rank rank : ranks) cell_count += supports_[rank];
  make_room(cell_rows_, cell_count);
  make_room(cell_utilities_, cell_count);
  uint64_t* bits = make_room(column_bits_, words * std::ranges::count_if(ranks, has_bits));
  std::ranges::fill(column_bits_, 0);
  columns_.clear();
  uint32_t first_cell = 0;
  for (const Rank rank : ranks) {
    columns_.push_back({rank, supports_[rank], &cell_rows_[first_cell], &cell_utilities_[first_cell],
                        has_bits(rank) ? std::exchange(bits, bits + words) : nullptr});
    next_cells_[rank] = std::exchange(first_cell, first_cell + supports_[rank]);
  }
}

void Projection::fill_columns(std::span<const Sale> sales) {
  const Rank* ranks = baskets_.ranks();
  const Utility* utilities = baskets_.utilities();
  uint32_t* __restrict next_cells = next_cells_.data();
  // Choosing first and copying afterwards leaves no branch that depends on a line.
  Sale* __restrict chosen = make_room(chosen_lines_, cell_rows_.size() + 1);
  size_t count = 0;
  for (uint32_t row = 0; row < sales.size(); ++row) {
    checkpoint();
    __builtin_prefetch(utilities + baskets_.first_line(sales[row].basket));
    for (uint32_t line = baskets_.first_line(sales[row].basket), end = end_of(sales[row]); line < end;
         ++line) {
      chosen[count] = {row, line};
      count += next_cells[ranks[line]] != no_column ? 1 : 0;
    }
  }
  for_each_step(count, [&](size_t at) {
    const uint32_t cell = next_cells[ranks[chosen[at].line]]++;
    cell_rows_[cell] = chosen[at].basket;
    cell_utilities_[cell] = utilities[chosen[at].line];
  });
  for (const Column& column : columns_) {
    checkpoint();
    next_cells[column.rank] = no_column;
    if (column.bits == nullptr) continue;
    // Each word grows in a register: reading it back would wait for the store before.
    uint64_t word = 0;
    uint32_t place = 0;
    for (const uint32_t row : std::span(column.rows, column.cell_count)) {
      const bool is_same_word = std::exchange(place, row / 64) == row / 64;
      column.bits[place] = word = (word & -uint64_t{is_same_word}) | uint64_t{1} << row % 64;
    }
  }
}

Count Projection::push(ColumnId column) {
  const size_t depth = itemset_.size();
  if (depth == steps_.size()) {
    check_depth(depth);
    steps_.emplace_back();
  }
  itemset_.push_back(rank_of(column));
  selected_column_.reset();
  Step& added = steps_[depth];
  added.column = column;
  added.has_utilities = false;
  const RowBits rows = steps_[depth - 1].rows;
  return kernels_.intersect(columns_[column], rows, make_room(added.rows, rows.size()));
}

std::span<const uint32_t> Projection::cells_with(ColumnId id) {
  checkpoint();
  if (std::exchange(selected_column_, id) != id)
    selected_count_ = kernels_.select(columns_[id], step().rows, selected_cells_.data());
  return {selected_cells_.data(), selected_count_};
}

const Utility* Projection::row_utilities(size_t depth) {
  Step& step = steps_[depth];
  if (std::exchange(step.has_utilities, true)) return step.utilities.data();
  const std::span<const Sale> sales = baskets_.sales_of(itemset_[0]);
  Utility* utilities = make_room(step.utilities, sales.size());
  if (depth == 0) {
    for_each_step(sales.size(), [&](size_t row) { utilities[row] = baskets_.utilities()[sales[row].line]; });
    return utilities;
  }
  const Utility* before = row_utilities(depth - 1);
  const Column& column = columns_[step.column];
  const Count count = kernels_.select(column, step.rows, step_cells_.data());
  for (const uint32_t cell : std::span(step_cells_).first(count))
    utilities[column.rows[cell]] = before[column.rows[cell]] + column.utilities[cell];
  return utilities;
}

Utility Projection::utility_of_root() const {
  const std::span<const Sale> sales = baskets_.sales_of(itemset_[0]);
  Utility sum = 0;
  for_each_step(sales.size(), [&](size_t row) { sum += baskets_.utilities()[sales[row].line]; });
  return sum;
}

Earnings Projection::earnings_of(ColumnId id) {
  const Column& column = columns_[id];
  Earnings earnings;
  for (const uint32_t cell : cells_with(id)) {
    earnings.utility += column.utilities[cell];
    earnings.gains += std::max<Utility>(column.utilities[cell], 0);
  }
  return earnings;
}

Utility Projection::utility_with(ColumnId id) {
  const Utility* before = row_utilities(itemset_.size() - 1);
  const Column& column = columns_[id];
  Utility sum = 0;
  for (const uint32_t cell : cells_with(id)) sum += before[column.rows[cell]] + column.utilities[cell];
  return sum;
}

}  // namespace itemsets
