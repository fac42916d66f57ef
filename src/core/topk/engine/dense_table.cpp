#include "core/topk/engine/dense_table.hpp"

#include <array>
#include <bit>

#include "core/runtime/threads.hpp"
#include "core/topk/engine/dense_kernels.hpp"

namespace itemsets {
namespace {

uint64_t bits_of(std::span<const uint32_t> columns) {
  uint64_t bits = 0;
  for (const uint32_t column : columns) bits |= uint64_t{1} << column;
  return bits;
}

uint64_t first_bits(size_t count) { return count == 0 ? 0 : ~uint64_t{0} >> (max_dense_columns - count); }

void cut_down(Vector<DenseRow>& rows, const DenseCut& cut) {
  DenseRow* kept = rows.data();
  for (const DenseRow& row : rows) {
    const uint64_t columns = row.columns & cut.kept;
    *kept = row;
    kept->columns = columns;
    kept += (columns & cut.needed) != 0 ? 1 : 0;
  }
  rows.resize(kept - rows.data());
}

Vector<uint64_t>& words_of(BatchSpan batches, uint64_t kept, Vector<uint64_t>& words) {
  words.clear();
  for (const auto& batch : batches)
    words.insert(words.end(), batch->signatures.begin(), batch->signatures.end());
  for (uint64_t& word : words) word &= kept;
  return words;
}

}  // namespace

DenseCut DenseCut::of(const Layout& layout) {
  const uint64_t kept = bits_of(layout.columns);
  return {kept, bits_of(std::span(layout.columns).subspan(layout.first_child)),
          static_cast<size_t>(std::bit_width(kept | bits_of(layout.folded)))};
}

DenseCut DenseCut::to_first(size_t width) { return {first_bits(width), ~uint64_t{0}, width}; }

template <class Cell>
DensePlace<Cell> DenseTable<Cell>::make_place(size_t row_count, size_t width) {
  stride_ = padded_to_lanes(width);
  return {make_room(rows_, row_count), make_room(cells_, row_count * stride_), stride_};
}

template <class Cell>
void DenseTable<Cell>::start_rows(uint32_t count, size_t width, const RowMerger& merger) {
  DenseRow* rows = make_place(count, width).rows;
  for (uint32_t number = 0; number < count; ++number)
    rows[number] = {merger.word_of(number), 0, ~Signature{0}, 0, number};
}

template <class Cell>
void DenseTable<Cell>::fill(const SparseTable& table, DenseScratch& scratch) {
  const FlatRows flat = table.flat();
  const uint32_t* columns = flat.columns.data();
  const uint32_t* starts = flat.starts;
  // No bit comes twice in a row, so a running sum gains just its word.
  uint64_t* __restrict running = make_room(scratch.words, flat.columns.size() + 1);
  uint64_t sum = running[0] = 0;
  for_each_step(flat.columns.size(),
                [&](size_t line) { running[line + 1] = sum += uint64_t{1} << columns[line]; });
  const auto word_at = [&](size_t row) { return running[starts[row + 1]] - running[starts[row]]; };
  ranks = table.ranks;
  start_rows(scratch.merger.number(flat.row_count, word_at), ranks.size(), scratch.merger);

  const uint32_t* numbers = scratch.merger.numbers();
  for_each_step(flat.row_count, [&](size_t row) {
    const SparseTable::Head head = table.head_of(row);
    rows_[numbers[row]].merge(head.prefix, head.signature, 1);
  });
  std::ranges::fill(cells_, 0);
  for_each_step(flat.columns.size(), [=, cells = cells_.data(), stride = stride_,
                                      utilities = table.lines().utilities.data()](size_t line) {
    cells[numbers[flat.row_of[line]] * stride + columns[line]] += static_cast<Cell>(utilities[line]);
  });
}

template <class Cell>
template <int sign>
void DenseTable<Cell>::add_baskets(BatchSpan batches, size_t width, const uint32_t* numbers,
                                   uint32_t first_new) {
  const uint64_t mask = first_bits(width);
  const size_t stride = stride_;
  for (const auto& batch : batches) {
    for (size_t basket = 0; basket < batch->basket_count(); ++basket) {
      checkpoint(basket);
      const uint32_t number = *numbers++;
      Cell* __restrict cells = cells_.data() + number * stride;
      if (number == first_new) {
        for (size_t first = 0; first < stride; first += dense_lanes)
          std::fill_n(cells + first, dense_lanes, 0);
        ++first_new;
      }
      const Signature signature = batch->signatures[basket];
      rows_[number].merge(0, signature, sign);
      const Rank* columns = batch->ranks.data() + batch->starts[basket];
      const Utility* utilities = batch->utilities.data() + batch->starts[basket];
      for (uint32_t line = 0, count = batch->lines_up_to(basket, mask); line < count; ++line) {
        const Rank is_kept = -static_cast<Rank>(columns[line] < width);
        cells[columns[line] & is_kept] +=
            static_cast<Cell>(sign * utilities[line]) & static_cast<int32_t>(is_kept);
      }
    }
  }
}

template <class Cell>
void DenseTable<Cell>::fill(BatchSpan batches, const DenseCut& cut, DenseScratch& scratch) {
  const Vector<uint64_t>& words = words_of(batches, cut.kept, scratch.words);
  start_rows(scratch.merger.number(words.size(), [&](size_t at) { return words[at]; }), cut.width,
             scratch.merger);
  add_baskets<1>(batches, cut.width, scratch.merger.numbers(), 0);
}

template <class Cell>
void DenseTable<Cell>::fill(const DenseTable& source, Vector<DenseRow>& rows, const DenseCut& cut,
                            DenseScratch& scratch) {
  cut_down(rows, cut);
  const uint32_t count = scratch.merger.number(rows.size(), [&](size_t at) { return rows[at].columns; });
  dense_kernels<Cell>().merge(source.with_cells(rows), scratch.merger.numbers(),
                              make_place(count, cut.width));
}

template <class Cell>
void DenseTable<Cell>::arrange(const DenseTable& source, const Layout& layout, uint32_t room,
                               Vector<Utility>& child_bounds) {
  const std::span<const DenseRow> rows = source.rows_;
  const DensePlace<Cell> place = make_place(rows.size(), layout.columns.size());
  const auto arrange_rows = [&](std::span<const DenseRow> some, Utility* bounds) {
    dense_kernels<Cell>().arrange(source.with_cells(some), layout, room, place, bounds);
  };
  child_bounds.assign(layout.columns.size(), 0);
  // Tens of microseconds of work, against the one that it takes to hand out.
  constexpr size_t part_rows = 2048;
  if (rows.size() < 2 * part_rows || free_workers() == 1) return arrange_rows(rows, child_bounds.data());
  using Sums = std::array<Utility, max_dense_columns>;
  Vector<Sums> parts((rows.size() + part_rows - 1) / part_rows, Sums{});
  const auto arrange_part = [&](unsigned /*worker*/, size_t part) {
    const size_t first = part * part_rows;
    arrange_rows(rows.subspan(first, std::min(part_rows, rows.size() - first)), parts[part].data());
  };
  parallel_for(parts.size(), arrange_part, rows.size() * layout.columns.size());
  for (const Sums& bounds : parts)
    std::ranges::transform(child_bounds, bounds, child_bounds.begin(), std::plus());
}

template <class Cell>
NodeTally DenseTable<Cell>::select(std::optional<uint32_t> column, uint32_t least_columns,
                                   Vector<DenseRow>& selected) const {
  NodeTally node;
  DenseRow* place = make_room(selected, rows_.size());
  selected.resize(dense_kernels<Cell>().select(with_cells(rows_), column, least_columns, place, node));
  return node;
}

template <class Cell>
void DenseTable<Cell>::tally(std::span<const DenseRow> rows, uint32_t room,
                             std::span<ColumnTally> tallies) const {
  if (!tallies.empty()) dense_kernels<Cell>().tally(with_cells(rows), tallies.size(), room, tallies.data());
}

template class DenseTable<NarrowCell>;
template class DenseTable<Utility>;

LiveTable::LiveTable(Rank column_count) {
  dense_.ranks = ranks_below(column_count);
  dense_.stride_ = padded_to_lanes(column_count);
}

template <int sign>
void LiveTable::follow(BatchSpan batches) {
  const uint32_t first_new = dense_.row_count();
  Vector<uint64_t> words;
  Vector<uint32_t> numbers;
  for (const uint64_t word : words_of(batches, first_bits(dense_.ranks.size()), words)) {
    checkpoint();
    const auto [entry, is_new] = numbers_.try_emplace(word, dense_.row_count());
    if (is_new) dense_.rows_.push_back({word, 0, 0, 0, entry->second});
    numbers.push_back(entry->second);
  }
  dense_.cells_.resize(dense_.row_count() * dense_.stride_);
  dense_.add_baskets<sign>(batches, dense_.ranks.size(), numbers.data(), first_new);
}

template void LiveTable::follow<1>(BatchSpan);
template void LiveTable::follow<-1>(BatchSpan);

}  // namespace itemsets
