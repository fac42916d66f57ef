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
size_t reject_bounds(Utility* bounds, size_t first, size_t end, Utility threshold, size_t& seen,
                     Utility& best) {
  const hn::CappedTag<Utility, Screen::lanes> tag;
  auto largest = hn::Set(tag, best);
  size_t nonzero = 0;
  for (; first < end; first += hn::Lanes(tag)) {
    const auto own = hn::LoadU(tag, bounds + first);
    if (!hn::AllTrue(tag, hn::Lt(own, hn::Set(tag, threshold)))) break;
    largest = hn::Max(largest, own);
    nonzero += hn::CountTrue(tag, hn::Gt(own, hn::Zero(tag)));
    hn::StoreU(hn::Zero(tag), tag, bounds + first);
  }
  seen += nonzero;
  best = hn::GetLane(hn::MaxOfLanes(tag, largest));
  return first;
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(reject_bounds);

void Screen::start(size_t column_count) {
  if (bounds_.size() < column_count + lanes) bounds_.resize(column_count + lanes, 0);
  column_count_ = column_count;
  overflowed_ = false;
}

void Screen::flush() {
  checkpoint();
  Utility* __restrict bounds = bounds_.data();
  const size_t count = std::exchange(queued_, 0);
#pragma GCC unroll 4
  for (size_t line = 0; line < count; ++line) bounds[columns_[line]] += reaches_[line];
  overflowed_ = true;
}

Screen::Result& Screen::finish(Utility threshold, std::span<const uint32_t> companions) {
  const size_t lines = queued_;
  const bool by_line = !overflowed_ && lines * lanes < column_count_;
  flush();
  passed_.clear();
  Utility* bounds = bounds_.data();
  size_t seen = 0;
  Utility best_rejected = 0;
  Utility best_passed = 0;
  const auto judge = [&](uint32_t column) {
    const Utility bound = std::exchange(bounds[column], 0);
    seen += bound != 0 ? 1 : 0;
    if (bound >= threshold) [[unlikely]] {
      passed_.emplace_back(column, bound);
      best_passed = std::max(best_passed, bound);
    } else {
      best_rejected = std::max(best_rejected, bound);
    }
  };
  for (const uint32_t column : companions) judge(column);
  const Utility best_rejected_companion = std::exchange(best_rejected, 0);
  best_passed = 0;
  if (by_line) {
    for (size_t line = 0; line < lines; ++line) judge(columns_[line]);
  } else {
    for (size_t column = 0; column < column_count_;) {
      column =
          HWY_DYNAMIC_DISPATCH(reject_bounds)(bounds, column, column_count_, threshold, seen, best_rejected);
      for (const size_t end = std::min(column + lanes, column_count_); column < end; ++column) judge(column);
    }
  }
  if (!std::ranges::is_sorted(passed_)) std::ranges::sort(passed_);
  result_.passed.resize(passed_.size());
  result_.bounds.resize(passed_.size());
  for (size_t at = 0; at < passed_.size(); ++at)
    std::tie(result_.passed[at], result_.bounds[at]) = passed_[at];
  result_.columns_seen = seen;
  result_.best_rejected = std::max(best_rejected, best_rejected_companion);
  result_.best_outside = std::max(best_rejected, best_passed);
  return result_;
}

void Screen::Result::narrow(Utility threshold) {
  size_t kept = 0;
  for (size_t at = 0; at < passed.size(); ++at) {
    if (bounds[at] < threshold) {
      best_rejected = std::max(best_rejected, bounds[at]);
    } else {
      passed[kept] = passed[at];
      bounds[kept++] = bounds[at];
    }
  }
  passed.resize(kept);
  bounds.resize(kept);
}

}  // namespace itemsets
#endif
