#include "core/topk/engine/dense_table.hpp"

#include <array>
#include <bit>

#include "core/runtime/threads.hpp"
#include "core/topk/engine/dense_kernels.hpp"
#include "core/window/reach.hpp"

namespace itemsets {
namespace {

uint64_t bits_of(std::span<const uint32_t> columns) {
  uint64_t bits = 0;
  for (const uint32_t column : columns) bits |= uint64_t{1} << column;
  return bits;
}

// Enough for most nodes without growing, yet cheap to clear where nearly all rows merge.
size_t buckets_for(size_t rows, size_t columns) {
  return 2 * std::min(rows, size_t{1} << std::min<size_t>(columns, 11));
}

}  // namespace

void DenseTable::clear(size_t column_count) {
  stride_ = (column_count + lanes - 1) / lanes * lanes;
  rows_.clear();
}

Utility* DenseTable::cells_to_add_to(RowIndex& index, const DenseRow& row) {
  const auto [found, is_new] = index.try_emplace(row.columns, rows_.size());
  if (!is_new) {
    DenseRow& twin = rows_[found->second];
    twin.prefix += row.prefix;
    twin.signature &= row.signature;
    twin.weight += row.weight;
    return cells_.data() + found->second * stride_;
  }
  rows_.push_back(row);
  if (cells_.size() < rows_.size() * stride_) cells_.resize(rows_.size() * stride_ * 3 / 2);
  Utility* cells = cells_.data() + found->second * stride_;
  std::fill_n(cells, stride_, 0);
  return cells;
}

void DenseTable::fill(std::span<const SparseRow> rows, const ColumnMap& map) {
  clear(map.size());
  RowIndex index(buckets_for(rows.size(), map.size()));
  std::array<uint32_t, max_columns + 1> places;
  std::array<Utility, max_columns + 1> utilities;
  for (const SparseRow& row : rows) {
    checkpoint();
    size_t kept = 0;
    for (uint32_t line = 0; line < row.size; ++line) {
      places[kept] = map[row.columns[line]];
      utilities[kept] = row.utilities[line];
      kept += places[kept] != ColumnMap::left_out ? 1 : 0;
    }
    Utility* cells =
        cells_to_add_to(index, {bits_of(std::span(places).first(kept)), row.prefix, row.signature, 1});
    for (size_t line = 0; line < kept; ++line) cells[places[line]] += utilities[line];
  }
}

void DenseTable::fill(std::span<const DenseView> rows, const Layout& layout, uint32_t room,
                      DenseTable& merged, Vector<Utility>& child_bounds) {
  // Merging comes first, in the old order of columns, so that fewer rows need rearranging.
  const std::span<const uint32_t> columns = layout.columns;
  const uint64_t kept = bits_of(columns);
  const uint64_t with_child = bits_of(columns.subspan(layout.first_child));
  merged.clear(std::bit_width(kept | bits_of(layout.folded)));
  RowIndex index(buckets_for(rows.size(), columns.size() - layout.first_child));
  const auto add_cells = dense_kernels().add_cells;
  for (size_t at = 0; at < rows.size(); ++at) {
    checkpoint(at);
    DenseRow row = rows[at].row;
    row.columns &= kept;
    if ((row.columns & with_child) != 0)
      add_cells(merged.cells_to_add_to(index, row), rows[at].cells, merged.stride_);
  }

  clear(columns.size());
  rows_.resize(merged.rows_.size());
  if (cells_.size() < rows_.size() * stride_) cells_.resize(rows_.size() * stride_);
  child_bounds.assign(columns.size(), 0);
  Utility* __restrict bounds = child_bounds.data();
  const auto rearrange = [&](const auto& reach_of) {
    for (size_t at = 0; at < rows_.size(); ++at) {
      checkpoint(at);
      const Utility* from = merged.cells_.data() + at * merged.stride_;
      Utility* __restrict to = cells_.data() + at * stride_;
      DenseRow row = merged.rows_[at];
      const uint64_t old_bits = std::exchange(row.columns, 0);
      for (const uint32_t column : layout.folded) row.prefix += from[column];
      std::fill_n(to + stride_ - lanes, lanes, 0);
      Reach earlier;
      for (size_t place = 0; place < columns.size(); ++place) {
        const uint64_t present = old_bits >> columns[place] & 1;
        const Utility utility = from[columns[place]];
        row.columns |= present << place;
        to[place] = utility;
        bounds[place] +=
            std::max<Utility>(row.prefix + utility + reach_of(earlier), 0) & -static_cast<Utility>(present);
        earlier.add(utility);
      }
      rows_[at] = row;
    }
  };
  if (room >= columns.size()) {
    rearrange([](const Reach& reach) { return reach.gains(); });
  } else {
    rearrange([&](const Reach& reach) { return reach.of(room - 1); });
  }
}

NodeTally DenseTable::select(size_t column, uint32_t least_columns, Vector<DenseView>& selected) const {
  const bool whole = column == ranks.size();
  const uint64_t required = whole ? 0 : uint64_t{1} << column;
  const uint64_t visible = required - 1;
  selected.resize(rows_.size() + 1);
  size_t count = 0;
  for (size_t at = 0; at < rows_.size(); ++at) {
    const DenseRow& row = rows_[at];
    const Utility* cells = cells_.data() + at * stride_;
    selected[count] = {
        cells, {row.columns & visible, row.prefix + (whole ? 0 : cells[column]), row.signature, row.weight}};
    count += (row.columns & required) == required ? 1 : 0;
  }
  selected.resize(count);
  if (least_columns > 0)
    std::erase_if(selected, [&](const DenseView& view) {
      return std::popcount(view.row.columns) < static_cast<int>(least_columns);
    });
  NodeTally node;
  for (const DenseView& view : selected) node.add_row(view.row.prefix, view.row.weight, view.row.signature);
  return node;
}

}  // namespace itemsets
