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

}  // namespace

// Numbers distinct words of column bits. Where few columns vary, the word itself serves as the address.
class DenseTable::RowIndex {
 public:
  RowIndex(size_t rows, uint64_t varying) : shift_(std::countr_zero(varying) % 64) {
    const uint64_t span = varying >> shift_;
    if (span < std::min(direct_.size(), 64 * rows)) {
      mask_ = std::bit_ceil(span + 1) - 1;
      std::fill_n(direct_.data(), mask_ + 1, unseen);
    } else {
      // Enough for most nodes without growing, yet cheap to clear where nearly all rows merge.
      hashed_.reserve(std::min<size_t>(rows, 2048));
    }
  }

  // The word's number, which is `next` if it is new.
  uint32_t number_of(uint64_t word, uint32_t next) {
    if (mask_ == 0) return hashed_.try_emplace(word, next).first->second;
    uint16_t& number = direct_[word >> shift_ & mask_];
    number = std::min<uint32_t>(number, next);
    return number;
  }

 private:
  static constexpr uint16_t unseen = UINT16_MAX;

  int shift_;
  uint64_t mask_ = 0;  // zero if words are hashed
  std::array<uint16_t, 4096> direct_;
  HashMap<uint64_t, uint32_t, WordHash> hashed_;
};

void DenseTable::clear(size_t column_count) {
  stride_ = (column_count + lanes - 1) / lanes * lanes;
  rows_.clear();
}

[[gnu::always_inline]] inline Utility* DenseTable::cells_to_add_to(size_t number, const DenseRow& row) {
  const size_t count = rows_.size();
  if (number < count) {
    DenseRow& twin = rows_[number];
    twin.prefix += row.prefix;
    twin.signature &= row.signature;
    twin.weight += row.weight;
    return cells_.data() + number * stride_;
  }
  rows_.push_back(row);
  if (cells_.size() < (count + 1) * stride_) cells_.resize((count + 1) * stride_ * 3 / 2);
  Utility* cells = cells_.data() + number * stride_;
  for (size_t first = 0; first < stride_; first += lanes) std::fill_n(cells + first, lanes, 0);
  return cells;
}

template <int sign, class NumberOf>
[[gnu::always_inline]] inline Utility DenseTable::add(std::span<const SparseRow> rows, const ColumnMap& map,
                                                      const NumberOf& number_of) {
  Utility reaches = 0;
  const uint32_t end = map.end();
  // With no column left out before the last, a row's lines are taken as they lie.
  const bool is_prefix = end == map.size();
  std::array<uint32_t, max_columns + 1> places;
  std::array<Utility, max_columns + 1> utilities;
  for (size_t at = 0; at < rows.size(); ++at) {
    checkpoint(at);
    SparseRow row = rows[at];
    uint64_t bits = 0;
    uint32_t kept = 0;
    if (is_prefix) {
      for (; kept < row.size && row.columns[kept] < end; ++kept) bits |= uint64_t{1} << row.columns[kept];
    } else {
      for (uint32_t line = 0; line < row.size && row.columns[line] < end; ++line) {
        const uint32_t place = map[row.columns[line]];
        const uint64_t is_kept = place != ColumnMap::left_out ? 1 : 0;
        places[kept] = place;
        utilities[kept] = row.utilities[line];
        bits |= is_kept << place % max_columns;
        kept += is_kept;
      }
      row.columns = places.data();
      row.utilities = utilities.data();
    }
    const DenseRow head{bits, sign * row.prefix, row.signature, static_cast<Count>(sign)};
    Utility* __restrict cells = cells_to_add_to(number_of(bits, rows_.size()), head);
    Utility reach = row.prefix;
    for (uint32_t line = 0; line < kept; ++line) {
      cells[row.columns[line]] += sign * row.utilities[line];
      reach += std::max<Utility>(row.utilities[line], 0);
    }
    reaches += kept > 0 ? std::max<Utility>(reach, 0) : 0;
  }
  return reaches;
}

void DenseTable::fill(std::span<const SparseRow> rows, const ColumnMap& map) {
  clear(map.size());
  RowIndex index(rows.size(), ~uint64_t{0} >> (max_columns - map.size()));
  add<1>(rows, map, [&](uint64_t word, uint32_t next) { return index.number_of(word, next); });
}

void DenseTable::fill(std::span<const DenseView> rows, const Layout& layout, uint32_t room,
                      DenseTable& merged, Vector<Utility>& child_bounds) {
  // Merging comes first, in the old order of columns, so that fewer rows need rearranging.
  const std::span<const uint32_t> columns = layout.columns;
  const uint64_t kept = bits_of(columns);
  const uint64_t with_child = bits_of(columns.subspan(layout.first_child));
  merged.clear(std::bit_width(kept | bits_of(layout.folded)));
  RowIndex index(rows.size(), with_child);
  const auto add_cells = dense_kernels().add_cells;
  for (size_t at = 0; at < rows.size(); ++at) {
    checkpoint(at);
    DenseRow row = rows[at].row;
    row.columns &= kept;
    if ((row.columns & with_child) != 0)
      add_cells(merged.cells_to_add_to(index.number_of(row.columns, merged.row_count()), row), rows[at].cells,
                merged.stride_);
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
  with_reach_of(room - 1, columns.size() - 1, rearrange);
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
    count += static_cast<size_t>((row.columns & required) == required) & static_cast<size_t>(row.weight > 0);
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

LiveTable::LiveTable(std::span<const Rank> ascending) {
  dense_.ranks.assign(ascending.begin(), ascending.end());
  dense_.clear(ascending.size());
}

Utility LiveTable::add(std::span<const SparseRow> rows, const ColumnMap& map) {
  return dense_.add<1>(rows, map, [&](uint64_t word, uint32_t next) { return number_of(word, next); });
}

void LiveTable::remove(std::span<const SparseRow> rows, const ColumnMap& map) {
  dense_.add<-1>(rows, map, [&](uint64_t word, uint32_t next) { return number_of(word, next); });
}

}  // namespace itemsets
