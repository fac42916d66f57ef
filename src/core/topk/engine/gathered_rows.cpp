#include "core/topk/engine/gathered_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/topk/engine/gathered_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Copies in steps of line_padding, so that most rows take one.
void copy_rows(std::span<const Run> runs, uint32_t least, uint32_t most, uint32_t* __restrict columns,
               uint32_t* __restrict row_of, uint32_t* __restrict starts, GatheredRows::Row* __restrict rows,
               Utility* __restrict reaches) {
  const hn::CappedTag<uint32_t, line_padding> tag;
  uint32_t row = 0;
  uint32_t start = 0;
  const auto fetch = [](const LineStore& lines, Occurrence occurrence) {
    __builtin_prefetch(lines.ranks.data() + occurrence.first_line);
    __builtin_prefetch(lines.ranks.data() + occurrence.first_line + line_padding - 1);
  };
  for_each_occurrence(runs, fetch, [&](const LineStore& lines, Occurrence occurrence) HWY_ATTR {
    const uint32_t before = occurrence.lines_before();
    const uint32_t size = std::min(before, most) & -static_cast<uint32_t>(before >= least);
    const uint32_t* from = lines.ranks.data() + occurrence.first_line;
    rows[row] = {lines.utilities.data() + occurrence.first_line, before};
    starts[row] = start;
    reaches[row] = lines.reach_of(occurrence);
    size_t done = 0;
    do {
      for (size_t step = 0; step < line_padding; step += hn::Lanes(tag), done += hn::Lanes(tag)) {
        hn::StoreU(hn::LoadU(tag, from + done), tag, columns + start + done);
        hn::StoreU(hn::Set(tag, row), tag, row_of + start + done);
      }
    } while (done < size);
    start += size;
    ++row;
  });
  starts[row] = start;
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(copy_rows);

void GatheredRows::gather(std::span<const Run> runs, uint32_t least, uint32_t most) {
  size_t rows = 0;
  size_t lines = line_padding;
  for (const Run& run : runs) __builtin_prefetch(run.occurrences.data());
  for (const Run& run : runs) {
    rows += run.occurrences.size();
    for (const Occurrence occurrence : run.occurrences) lines += std::min(occurrence.lines_before(), most);
  }
  make_room(columns_, lines);
  make_room(row_of_, lines);
  make_room(rows_, rows);
  make_room(reaches_, rows);
  make_room(starts_, rows + 1);
  HWY_DYNAMIC_DISPATCH(copy_rows)
  (runs, least, most, columns_.data(), row_of_.data(), starts_.data(), rows_.data(), reaches_.data());
}

}  // namespace itemsets
#endif
