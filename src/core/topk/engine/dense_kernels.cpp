#include "core/topk/engine/dense_kernels.hpp"

#include <array>

#include "core/runtime/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/topk/engine/dense_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using CellTag = hn::CappedTag<Utility, DenseTable::lanes>;

void merge(std::span<const DenseView> rows, const uint32_t* numbers, Utility* table, size_t stride) {
  static constexpr std::array<Utility, DenseTable::max_columns> zeros{};
  const CellTag tag;
  uint32_t used = 0;
  for (size_t at = 0; at < rows.size(); ++at) {
    checkpoint(at);
    Utility* to = table + numbers[at] * stride;
    const bool is_new = numbers[at] == used;
    const Utility* held = std::array<const Utility*, 2>{to, zeros.data()}[is_new ? 1 : 0];
    const Utility* from = rows[at].cells;
    used += is_new ? 1 : 0;
    for (size_t first = 0; first < stride; first += hn::Lanes(tag))
      hn::StoreU(hn::Add(hn::LoadU(tag, held + first), hn::LoadU(tag, from + first)), tag, to + first);
  }
}

// What a row adds to each column that it has.
struct RowSums {
  Utility with_all;     // the prefix and the row's best lines
  Utility with_others;  // the same, leaving room for one more
  Utility share;        // of the prefix, for each column that the row lacks
};

HWY_INLINE RowSums sums_of(const DenseView& view, size_t column_count, uint32_t room) {
  const CellTag tag;
  auto gains = hn::Zero(tag);
  auto best = hn::Zero(tag);
  for (size_t first = 0; first < column_count; first += hn::Lanes(tag)) {
    const auto cells =
        hn::IfThenElseZero(hn::FirstN(tag, column_count - first), hn::LoadU(tag, view.cells + first));
    gains = hn::Add(gains, hn::Max(cells, hn::Zero(tag)));
    best = hn::Max(best, cells);
  }
  const Utility prefix = view.row.prefix;
  const Utility all = hn::GetLane(hn::SumOfLanes(tag, gains));
  const size_t present = hwy::PopCount(view.row.columns);
  const Utility share =
      std::max<Utility>(prefix, 0) / static_cast<Utility>(std::max<size_t>(column_count - present, 1));
  if (present <= room) return {prefix + all, prefix + all, share};
  const __int128 largest = hn::GetLane(hn::MaxOfLanes(tag, best));
  return {prefix + static_cast<Utility>(std::min<__int128>(all, largest * room)),
          prefix + static_cast<Utility>(std::min<__int128>(all, largest * (room - 1))), share};
}

// Takes the rows in blocks that stay in the cache while each vector of columns is summed in registers.
void tally(std::span<const DenseView> rows, size_t column_count, uint32_t room, ColumnTally* tallies) {
  constexpr size_t block_rows = 128;
  constexpr size_t width = DenseTable::max_columns;
  const CellTag tag;
  const auto zero = hn::Zero(tag);
  std::array<RowSums, block_rows> sums;
  std::array<Utility, width> supports;
  std::array<Utility, width> utilities;
  std::array<Utility, width> bounds;
  std::array<Utility, width> effects;
  static constexpr auto column_bits = [] {
    std::array<Utility, width> bits{};
    for (size_t column = 0; column < width; ++column)
      bits[column] = static_cast<Utility>(uint64_t{1} << column);
    return bits;
  }();

  for (size_t done = 0; done == 0 || done < rows.size(); done += block_rows) {
    checkpoint();
    const auto block = rows.subspan(done, std::min(block_rows, rows.size() - done));
    for (size_t at = 0; at < block.size(); ++at) sums[at] = sums_of(block[at], column_count, room);
    for (size_t first = 0; first < column_count; first += hn::Lanes(tag)) {
      const auto bits = hn::LoadU(tag, &column_bits[first]);
      auto support = done == 0 ? zero : hn::LoadU(tag, &supports[first]);
      auto utility = done == 0 ? zero : hn::LoadU(tag, &utilities[first]);
      auto bound = done == 0 ? zero : hn::LoadU(tag, &bounds[first]);
      auto effect = done == 0 ? zero : hn::LoadU(tag, &effects[first]);
      for (size_t at = 0; at < block.size(); ++at) {
        const DenseView& view = block[at];
        const auto has = hn::TestBit(hn::Set(tag, static_cast<Utility>(view.row.columns)), bits);
        const auto cells = hn::LoadU(tag, view.cells + first);
        const auto most = hn::Min(hn::Add(hn::Set(tag, sums[at].with_all), hn::Min(cells, zero)),
                                  hn::Add(hn::Set(tag, sums[at].with_others), cells));
        support = hn::Add(support, hn::IfThenElseZero(has, hn::Set(tag, view.row.weight)));
        utility = hn::Add(utility, cells);
        bound = hn::Add(bound, hn::IfThenElseZero(has, hn::Max(most, zero)));
        effect = hn::Add(effect, hn::IfThenElse(has, hn::Max(cells, zero), hn::Set(tag, -sums[at].share)));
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

DenseKernels kernels() { return {merge, tally}; }

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(kernels);

DenseKernels dense_kernels() { return HWY_DYNAMIC_DISPATCH(kernels)(); }

}  // namespace itemsets
#endif
