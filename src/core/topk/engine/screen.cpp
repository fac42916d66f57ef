#include "core/topk/engine/screen.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/topk/engine/screen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Clears the bounds up to the first vector with one that reaches the threshold, and returns where it starts.
size_t reject_bounds(Utility* bounds, size_t first, size_t end, Utility threshold, Utility& best) {
  const hn::CappedTag<Utility, Screen::lanes> tag;
  auto largest = hn::Set(tag, best);
  for (; first < end; first += hn::Lanes(tag)) {
    const auto own = hn::LoadU(tag, bounds + first);
    if (!hn::AllTrue(tag, hn::Lt(own, hn::Set(tag, threshold)))) break;
    largest = hn::Max(largest, own);
    hn::StoreU(hn::Zero(tag), tag, bounds + first);
  }
  best = hn::GetLane(hn::MaxOfLanes(tag, largest));
  return first;
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(reject_bounds);

void Screen::reject_rare_columns(const FlatRows& rows, uint64_t min_support, Utility highest_bound) {
  Utility* __restrict supports = bounds_.data();
  const uint32_t* columns = rows.columns.data();
  for_each_step(rows.columns.size(), [=](size_t line) { ++supports[columns[line]]; });
  const auto is_rare = [&](uint32_t column) { return std::cmp_less(supports[column], min_support); };
  if (std::erase_if(result_.passed, is_rare) > 0) result_.best_rejected = highest_bound;
}

const Screen::Result& Screen::of(const FlatRows& rows, const Utility* reaches, size_t column_count,
                                 Utility threshold, uint64_t min_support) {
  if (bounds_.size() < column_count + lanes) bounds_.resize(column_count + lanes, 0);
  Utility* __restrict bounds = bounds_.data();
  const uint32_t* columns = rows.columns.data();
  const uint32_t* row_of = rows.row_of;
  const size_t lines = rows.columns.size();
  for_each_step(lines, [=](size_t line) { bounds[columns[line]] += reaches[row_of[line]]; });

  Vector<uint32_t>& passed = result_.passed;
  passed.clear();
  Utility best_rejected = 0;
  Utility best_passed = 0;
  const auto judge = [&](uint32_t column) {
    const Utility bound = std::exchange(bounds[column], 0);
    if (bound >= threshold) [[unlikely]] {
      passed.push_back(column);
      best_passed = std::max(best_passed, bound);
    } else {
      best_rejected = std::max(best_rejected, bound);
    }
  };
  for (uint32_t column = 0; column < staple_ranks; ++column) judge(column);
  const Utility best_rejected_staple = std::exchange(best_rejected, 0);
  const Utility best_passed_staple = std::exchange(best_passed, 0);
  if (lines * lanes < column_count) {
    for (size_t line = 0; line < lines; ++line) judge(columns[line]);
    std::ranges::sort(passed);
  } else {
    for (size_t column = staple_ranks; column < column_count;) {
      Utility best = 0;
      column = HWY_DYNAMIC_DISPATCH(reject_bounds)(bounds, column, column_count, threshold, best);
      best_rejected = std::max(best_rejected, best);
      for (const size_t end = std::min(column + lanes, column_count); column < end; ++column) judge(column);
    }
  }
  result_.best_rejected = std::max(best_rejected, best_rejected_staple);
  result_.best_outside = std::max(best_rejected, best_passed);
  // Where rows are short, few columns pass that are rare.
  constexpr size_t long_row = 32;
  if (min_support > 1 && !passed.empty() && lines > std::max(long_row * rows.row_count, column_count)) {
    reject_rare_columns(rows, min_support, std::max(best_passed, best_passed_staple));
    std::fill_n(bounds_.begin(), column_count, 0);
  }
  return result_;
}

}  // namespace itemsets
#endif
