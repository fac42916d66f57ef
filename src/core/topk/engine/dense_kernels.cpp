#include "core/topk/engine/dense_kernels.hpp"

#include <array>
#include <climits>

#include "core/runtime/threads.hpp"
#include "core/window/reach.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/topk/engine/dense_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Cell>
using CellTag = hn::CappedTag<Cell, dense_lanes>;
template <class Cell>
using ByColumn = std::array<Cell, max_dense_columns>;

// Rows are taken in blocks that stay in the first cache.
constexpr size_t block_rows = 128;

// A lane may be narrower than a row's word, and then sees one part of it at a time.
template <class Cell>
constexpr size_t part_bits = sizeof(Cell) * CHAR_BIT;
template <class Cell>
using WordParts = std::array<Cell, max_dense_columns / part_bits<Cell>>;

template <class Cell>
constexpr WordParts<Cell> parts_of_word(uint64_t word) {
  return std::bit_cast<WordParts<Cell>>(word);
}

template <class Cell>
size_t select(DenseRows<Cell> table, std::optional<uint32_t> column, uint32_t least_columns,
              DenseRow* __restrict selected, NodeTally& node) {
  const uint64_t required = column ? uint64_t{1} << *column : 0;
  const Cell* own_cells = table.cells + column.value_or(0);
  const Utility takes_own = column ? -1 : 0;
  std::array<const DenseRow*, block_rows + 1> found;
  NodeTally sums;
  size_t count = 0;
  for (size_t done = 0; done < table.rows.size(); done += block_rows) {
    checkpoint();
    size_t found_count = 0;
#pragma GCC unroll 4
    for (const DenseRow& row : table.rows.subspan(done, std::min(block_rows, table.rows.size() - done))) {
      found[found_count] = &row;
      found_count += (~row.columns & required) == 0 ? 1 : 0;
    }
    for (const DenseRow* row : std::span(found).first(found_count)) {
      if (hwy::PopCount(row->columns & (required - 1)) < least_columns) continue;
      const Utility prefix = row->prefix + (own_cells[row->number * table.stride] & takes_own);
      selected[count++] = {row->columns & (required - 1), prefix, row->signature, row->weight, row->number};
      sums.add_row(prefix, row->weight, row->signature);
    }
  }
  node = sums;
  return count;
}

// What a row adds to the columns.
template <class Cell>
struct RowSums {
  const Cell* cells;
  WordParts<Cell> word;
  Cell weight;
  Cell with_all;     // the prefix and the row's best lines
  Cell with_others;  // the same, leaving room for one more
  Cell share;        // of the prefix, for each column that the row lacks
};

// Combines the row's cells of the first columns, and zeros, lane by lane.
template <class Cell, class Combine>
HWY_INLINE auto fold_cells(const Cell* cells, size_t column_count, const Combine& combine) {
  const CellTag<Cell> tag;
  const size_t last = (column_count - 1) / hn::Lanes(tag) * hn::Lanes(tag);
  auto folded = combine(
      hn::Zero(tag), hn::IfThenElseZero(hn::FirstN(tag, column_count - last), hn::LoadU(tag, cells + last)));
  for (size_t first = 0; first < last; first += hn::Lanes(tag))
    folded = combine(folded, hn::LoadU(tag, cells + first));
  return folded;
}

template <class Cell>
HWY_INLINE RowSums<Cell> sums_of(const DenseRow& row, const Cell* cells, size_t column_count, uint32_t room) {
  const CellTag<Cell> tag;
  const auto add_gains = [&](auto sum, auto own)
                             HWY_ATTR { return hn::Add(sum, hn::Max(own, hn::Zero(tag))); };
  const Cell gains = hn::GetLane(hn::SumOfLanes(tag, fold_cells(cells, column_count, add_gains)));
  const auto prefix = static_cast<Cell>(row.prefix);
  const size_t present = hwy::PopCount(row.columns);
  RowSums<Cell> sums{
      cells,
      parts_of_word<Cell>(row.columns),
      static_cast<Cell>(row.weight),
      prefix + gains,
      prefix + gains,
      std::max<Cell>(prefix, 0) / static_cast<Cell>(std::max<size_t>(column_count - present, 1))};
  if (present <= room) return sums;
  const auto larger = [](auto best, auto own) HWY_ATTR { return hn::Max(best, own); };
  const __int128 largest = hn::GetLane(hn::MaxOfLanes(tag, fold_cells(cells, column_count, larger)));
  sums.with_all = prefix + static_cast<Cell>(std::min<__int128>(gains, largest * room));
  sums.with_others = prefix + static_cast<Cell>(std::min<__int128>(gains, largest * (room - 1)));
  return sums;
}

// Each vector of columns is summed in registers, over a block of rows.
template <class Cell>
void tally(DenseRows<Cell> node, size_t column_count, uint32_t room, ColumnTally* tallies) {
  const CellTag<Cell> tag;
  const auto zero = hn::Zero(tag);
  std::array<RowSums<Cell>, block_rows> sums;
  ByColumn<Cell> supports;
  ByColumn<Cell> utilities;
  ByColumn<Cell> bounds;
  ByColumn<Cell> effects;
  static constexpr auto column_bits = [] {
    ByColumn<Cell> bits{};
    for (size_t column = 0; column < bits.size(); ++column)
      bits[column] = static_cast<Cell>(uint64_t{1} << column % part_bits<Cell>);
    return bits;
  }();

  for (size_t done = 0; done == 0 || done < node.rows.size(); done += block_rows) {
    checkpoint();
    const auto block = node.rows.subspan(done, std::min(block_rows, node.rows.size() - done));
    for (size_t at = 0; at < block.size(); ++at)
      sums[at] = sums_of(block[at], node.cells_of(block[at]), column_count, room);
    for (size_t first = 0; first < column_count; first += hn::Lanes(tag)) {
      const auto bits = hn::LoadU(tag, &column_bits[first]);
      auto support = done == 0 ? zero : hn::LoadU(tag, &supports[first]);
      auto utility = done == 0 ? zero : hn::LoadU(tag, &utilities[first]);
      auto bound = done == 0 ? zero : hn::LoadU(tag, &bounds[first]);
      auto effect = done == 0 ? zero : hn::LoadU(tag, &effects[first]);
      for (const RowSums<Cell>& row : std::span(sums).first(block.size())) {
        const auto has = hn::TestBit(hn::Set(tag, row.word[first / part_bits<Cell>]), bits);
        const auto cells = hn::LoadU(tag, row.cells + first);
        const auto most = hn::Min(hn::Add(hn::Set(tag, row.with_all), hn::Min(cells, zero)),
                                  hn::Add(hn::Set(tag, row.with_others), cells));
        support = hn::Add(support, hn::IfThenElseZero(has, hn::Set(tag, row.weight)));
        utility = hn::Add(utility, cells);
        bound = hn::Add(bound, hn::IfThenElseZero(has, hn::Max(most, zero)));
        effect =
            hn::Add(effect, hn::Sub(hn::Max(cells, zero), hn::IfThenZeroElse(has, hn::Set(tag, row.share))));
      }
      hn::StoreU(support, tag, &supports[first]);
      hn::StoreU(utility, tag, &utilities[first]);
      hn::StoreU(bound, tag, &bounds[first]);
      hn::StoreU(effect, tag, &effects[first]);
    }
  }
  for (size_t column = 0; column < column_count; ++column)
    tallies[column] = {static_cast<Count>(supports[column]), utilities[column], bounds[column],
                       effects[column]};
}

// A new row is added to an empty one, since a branch on that could not be predicted.
template <class Cell>
void merge(DenseRows<Cell> node, const uint32_t* numbers, DensePlace<Cell> to) {
  static constexpr ByColumn<Cell> zeros{};
  static constexpr DenseRow empty{0, 0, ~Signature{0}, 0, 0};
  const CellTag<Cell> tag;
  uint32_t used = 0;
  for (size_t at = 0; at < node.rows.size(); ++at) {
    checkpoint(at);
    const DenseRow& row = node.rows[at];
    const uint32_t number = numbers[at];
    const size_t is_new = number == used ? 1 : 0;
    used += is_new;
    const DenseRow& known = *std::array<const DenseRow*, 2>{to.rows + number, &empty}[is_new];
    DenseRow merged{row.columns, row.prefix, row.signature, row.weight, number};
    merged.merge(known.prefix, known.signature, known.weight);
    to.rows[number] = merged;
    Cell* cells = to.cells + number * to.stride;
    const Cell* held = std::array<const Cell*, 2>{cells, zeros.data()}[is_new];
    const Cell* from = node.cells_of(row);
    for (size_t first = 0; first < to.stride; first += hn::Lanes(tag))
      hn::StoreU(hn::Add(hn::LoadU(tag, held + first), hn::LoadU(tag, from + first)), tag, cells + first);
  }
}

// Gives each lane the sum of itself and those before it.
template <class Tag>
HWY_INLINE hn::Vec<Tag> running_sums(Tag tag, hn::Vec<Tag> sums) {
#pragma GCC unroll 3
  for (size_t step = 1; step < hn::Lanes(tag); step *= 2) {
    const auto earlier = hn::Max(hn::Iota(tag, -static_cast<hn::TFromD<Tag>>(step)), hn::Zero(tag));
    sums = hn::Add(sums, hn::IfThenZeroElse(hn::FirstN(tag, step),
                                            hn::TableLookupLanes(sums, hn::IndicesFromVec(tag, earlier))));
  }
  return sums;
}

// Where each column of a layout comes from. The padding has no bit, and so is in no row.
template <class Cell>
struct Sources {
  explicit Sources(std::span<const uint32_t> from) {
    for (size_t place = 0; place < padded_to_lanes(from.size()); ++place) {
      columns[place] = place < from.size() ? static_cast<Cell>(from[place]) : 0;
      const auto parts = parts_of_word<Cell>(uint64_t{place < from.size()} << columns[place]);
      for (size_t part = 0; part < parts.size(); ++part) bits[part][place] = parts[part];
    }
  }

  ByColumn<Cell> columns;
  std::array<ByColumn<Cell>, std::tuple_size_v<WordParts<Cell>>> bits;
};

// Each lane's bound if the child may take only `count` of the earlier lines.
template <class Cell>
HWY_INLINE void add_limited_bounds(const DenseRow& row, const Cell* cells, uint32_t count, Cell* bounds) {
  Reach earlier;
  for (uint64_t left = row.columns; left != 0; left &= left - 1) {
    const int place = std::countr_zero(left);
    bounds[place] += static_cast<Cell>(std::max<Utility>(row.prefix + cells[place] + earlier.of(count), 0));
    earlier.add(cells[place]);
  }
}

template <class Cell>
void arrange(DenseRows<Cell> node, const Layout& layout, uint32_t room, DensePlace<Cell> to,
             Utility* child_bounds) {
  const CellTag<Cell> tag;
  const auto zero = hn::Zero(tag);
  const auto last_lane = hn::IndicesFromVec(tag, hn::Set(tag, hn::Lanes(tag) - 1));
  const Sources<Cell> sources(layout.columns);
  const bool is_limited = room < layout.columns.size();
  ByColumn<Cell> bounds{};
  for (const DenseRow& old : node.rows) {
    checkpoint(old.number);
    const Cell* from = node.cells_of(old);
    Cell* cells = to.cells + old.number * to.stride;
    const auto word = parts_of_word<Cell>(old.columns);
    DenseRow row{0, old.prefix, old.signature, old.weight, old.number};
    for (const uint32_t column : layout.folded) row.prefix += from[column];
    auto before = hn::Set(tag, static_cast<Cell>(row.prefix));  // with the gains of earlier vectors
    for (size_t first = 0; first < to.stride; first += hn::Lanes(tag)) {
      auto own_bits = zero;
      for (size_t part = 0; part < word.size(); ++part)
        own_bits = hn::OrAnd(own_bits, hn::Set(tag, word[part]), hn::LoadU(tag, &sources.bits[part][first]));
      const auto has = hn::Ne(own_bits, zero);
      std::array<uint8_t, sizeof(uint64_t)> has_bytes;
      hn::StoreMaskBits(tag, has, has_bytes.data());
      row.columns |= uint64_t{has_bytes[0]} << first;
      const auto own =
          hn::IfThenElseZero(has, hn::GatherIndex(tag, from, hn::LoadU(tag, &sources.columns[first])));
      hn::StoreU(own, tag, cells + first);
      if (is_limited) continue;
      const auto gains = running_sums(tag, hn::Max(own, zero));
      const auto reach = hn::Max(hn::Add(hn::Add(before, gains), hn::Min(own, zero)), zero);
      hn::StoreU(hn::Add(hn::LoadU(tag, &bounds[first]), hn::IfThenElseZero(has, reach)), tag,
                 &bounds[first]);
      before = hn::Add(before, hn::TableLookupLanes(gains, last_lane));
    }
    if (is_limited) add_limited_bounds(row, cells, room - 1, bounds.data());
    to.rows[old.number] = row;
  }
  for (size_t place = 0; place < layout.columns.size(); ++place) child_bounds[place] += bounds[place];
}

template <class Cell>
constexpr DenseKernels<Cell> kernels_for{select<Cell>, tally<Cell>, merge<Cell>, arrange<Cell>};

const OneForEachCell<DenseKernels>& kernels() {
  static constexpr OneForEachCell<DenseKernels> both{kernels_for<NarrowCell>, kernels_for<Utility>};
  return both;
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(kernels);

const OneForEachCell<DenseKernels>& all_dense_kernels() { return HWY_DYNAMIC_DISPATCH(kernels)(); }

}  // namespace itemsets
#endif
