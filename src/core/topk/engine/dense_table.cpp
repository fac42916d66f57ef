#include "core/topk/engine/dense_table.hpp"

#include <array>
#include <bit>
#include <cstring>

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

uint64_t first_bits(size_t count) {
  return count == 0 ? 0 : ~uint64_t{0} >> (DenseTable::max_columns - count);
}

size_t padded(size_t column_count) {
  return (column_count + DenseTable::lanes - 1) / DenseTable::lanes * DenseTable::lanes;
}

// Cuts the rows down to the `kept` columns, and drops those that have none of the `needed`.
void cut_down(Vector<DenseView>& rows, uint64_t kept, uint64_t needed) {
  size_t count = 0;
  for (DenseView view : rows) {
    view.row.columns &= kept;
    rows[count] = view;
    count += (view.row.columns & needed) != 0 ? 1 : 0;
  }
  rows.resize(count);
}

Vector<uint64_t>& words_of(BatchSpan batches, uint64_t kept, Vector<uint64_t>& words) {
  words.clear();
  for (const auto& batch : batches)
    words.insert(words.end(), batch->signatures.begin(), batch->signatures.end());
  for (uint64_t& word : words) word &= kept;
  return words;
}

}  // namespace

void DenseTable::start_rows(uint32_t count, size_t width, const RowMerger& merger) {
  DenseRow* rows = make_room(rows_, count);
  for (uint32_t number = 0; number < count; ++number)
    rows[number] = {merger.word_of(number), 0, ~Signature{0}, 0};
  stride_ = padded(width);
  make_room(cells_, count * stride_);
}

void DenseTable::merge(std::span<const DenseView> rows, size_t width, RowMerger& merger) {
  start_rows(merger.number(rows.size(), [&](size_t at) { return rows[at].row.columns; }), width, merger);
  const uint32_t* numbers = merger.numbers();
  for_each_step(rows.size(), [&](size_t at) {
    const DenseRow& row = rows[at].row;
    rows_[numbers[at]].merge(row.prefix, row.signature, row.weight);
  });
  dense_kernels().merge(rows, numbers, cells_.data(), stride_);
}

void DenseTable::fill(const SparseTable& table, Scratch& scratch) {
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
    cells[numbers[flat.row_of[line]] * stride + columns[line]] += utilities[line];
  });
}

// Each thread takes every basket of some rows.
template <int sign>
void DenseTable::add_baskets(BatchSpan batches, size_t width, const uint32_t* numbers, uint32_t first_new) {
  // Neighbouring rows go to one thread, so that threads seldom write to the same cache line.
  constexpr size_t rows_in_turn = 64;
  // With fewer turns the shares are uneven, and each thread also reads past all the others' baskets.
  constexpr size_t least_turns = 16;
  constexpr size_t least_lines = 4 * steps_worth_a_thread;
  const size_t lines = line_count_of(batches);
  const size_t shares =
      rows_.size() > least_turns * rows_in_turn && lines > least_lines ? std::bit_floor(free_workers()) : 1;
  const uint64_t mask = first_bits(width);
  const auto add_share = [&](unsigned /*worker*/, size_t share) {
    const uint32_t* next = numbers;
    uint32_t unseen = first_new;
    const size_t stride = stride_;
    for (const auto& batch : batches) {
      for (size_t basket = 0; basket < batch->basket_count(); ++basket) {
        checkpoint(basket);
        const uint32_t number = *next++;
        const bool is_new = number == unseen;
        unseen += is_new ? 1 : 0;
        if ((number / rows_in_turn & (shares - 1)) != share) continue;
        Utility* __restrict cells = cells_.data() + number * stride;
        if (is_new)
          for (size_t first = 0; first < stride; first += lanes) std::fill_n(cells + first, lanes, 0);
        const Signature signature = batch->signatures[basket];
        rows_[number].merge(0, signature, sign);
        const Rank* columns = batch->ranks.data() + batch->starts[basket];
        const Utility* utilities = batch->utilities.data() + batch->starts[basket];
        for (uint64_t left = signature & mask; left != 0; left &= left - 1)
          cells[*columns++] += sign * *utilities++;
      }
    }
  };
  parallel_for(shares, add_share, lines);
}

void DenseTable::fill(Vector<DenseView>& rows, std::span<const Rank> first_ranks, Scratch& scratch) {
  ranks.assign(first_ranks.begin(), first_ranks.end());
  cut_down(rows, first_bits(ranks.size()), ~uint64_t{0});
  merge(rows, ranks.size(), scratch.merger);
}

// Merging comes first, in the old order of columns, so that fewer rows need arranging.
void DenseTable::fill(Vector<DenseView>& rows, const Layout& layout, uint32_t room, Scratch& scratch,
                      Vector<Utility>& child_bounds) {
  const uint64_t kept = bits_of(layout.columns);
  cut_down(rows, kept, bits_of(std::span(layout.columns).subspan(layout.first_child)));
  merge(rows, std::bit_width(kept | bits_of(layout.folded)), scratch.merger);
  arrange(layout, room, child_bounds);
}

void DenseTable::fill(BatchSpan batches, const Layout& layout, uint32_t room, Scratch& scratch,
                      Vector<Utility>& child_bounds) {
  const uint64_t kept = bits_of(layout.columns);
  const size_t width = std::bit_width(kept | bits_of(layout.folded));
  const Vector<uint64_t>& words = words_of(batches, kept, scratch.words);
  start_rows(scratch.merger.number(words.size(), [&](size_t at) { return words[at]; }), width,
             scratch.merger);
  add_baskets<1>(batches, width, scratch.merger.numbers(), 0);
  arrange(layout, room, child_bounds);
}

void DenseTable::arrange(const Layout& layout, uint32_t room, Vector<Utility>& child_bounds) {
  using Sums = std::array<Utility, max_columns>;
  const std::span<const uint32_t> columns = layout.columns;
  const auto arrange_rows = [&](size_t first, size_t end, Utility* __restrict bounds) {
    with_reach_of(room - 1, columns.size() - 1, [&](const auto& reach_of) {
      Sums from;
      for (size_t at = first; at < end; ++at) {
        checkpoint(at);
        Utility* __restrict cells = cells_.data() + at * stride_;
        for (size_t place = 0; place < stride_; place += lanes)
          std::memcpy(&from[place], cells + place, lanes * sizeof(Utility));
        DenseRow row = rows_[at];
        const uint64_t old_bits = std::exchange(row.columns, 0);
        for (const uint32_t column : layout.folded) row.prefix += from[column];
        Reach earlier;
        for (size_t place = 0; place < columns.size(); ++place) {
          const uint64_t present = old_bits >> columns[place] & 1;
          const Utility utility = cells[place] = from[columns[place]];
          row.columns |= present << place;
          bounds[place] +=
              std::max<Utility>(row.prefix + utility + reach_of(earlier), 0) & -static_cast<Utility>(present);
          earlier.add(utility);
        }
        rows_[at] = row;
      }
    });
  };
  child_bounds.assign(columns.size(), 0);
  // Tens of microseconds of work, against the one that it takes to hand out.
  constexpr size_t part_rows = 1024;
  if (rows_.size() < 2 * part_rows || free_workers() == 1)
    return arrange_rows(0, rows_.size(), child_bounds.data());
  Vector<Sums> parts((rows_.size() + part_rows - 1) / part_rows, Sums{});
  const auto arrange_part = [&](unsigned /*worker*/, size_t part) {
    Sums bounds{};
    arrange_rows(part * part_rows, std::min((part + 1) * part_rows, rows_.size()), bounds.data());
    parts[part] = bounds;
  };
  parallel_for(parts.size(), arrange_part, rows_.size() * columns.size());
  for (const Sums& bounds : parts)
    std::ranges::transform(child_bounds, bounds, child_bounds.begin(), std::plus());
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

LiveTable::LiveTable(Rank column_count) {
  dense_.ranks = ranks_below(column_count);
  dense_.stride_ = padded(column_count);
}

template <int sign>
void LiveTable::follow(BatchSpan batches) {
  const uint32_t first_new = dense_.row_count();
  Vector<uint64_t> words;
  Vector<uint32_t> numbers;
  for (const uint64_t word : words_of(batches, first_bits(dense_.ranks.size()), words)) {
    checkpoint();
    const auto [entry, is_new] = numbers_.try_emplace(word, dense_.row_count());
    if (is_new) dense_.rows_.push_back({word, 0, 0, 0});
    numbers.push_back(entry->second);
  }
  dense_.cells_.resize(dense_.row_count() * dense_.stride_);
  dense_.add_baskets<sign>(batches, dense_.ranks.size(), numbers.data(), first_new);
}

template void LiveTable::follow<1>(BatchSpan);
template void LiveTable::follow<-1>(BatchSpan);

}  // namespace itemsets
