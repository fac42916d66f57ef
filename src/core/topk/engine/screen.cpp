#include "core/topk/engine/screen.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {

void Screen::start(size_t column_count) {
  if (bounds_.size() < column_count) bounds_.resize(column_count, 0);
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

Screen::Result& Screen::finish(Utility threshold) {
  const size_t lines = queued_;
  const bool by_line = !overflowed_ && lines < column_count_;
  flush();
  result_.passed.clear();
  Utility* bounds = bounds_.data();
  size_t seen = 0;
  Utility best_rejected = 0;
  Utility best_passed = 0;
  const auto judge = [&](uint32_t column) {
    const Utility bound = std::exchange(bounds[column], 0);
    seen += bound != 0 ? 1 : 0;
    if (bound >= threshold) [[unlikely]] {
      result_.passed.push_back(column);
      best_passed = std::max(best_passed, bound);
    } else {
      best_rejected = std::max(best_rejected, bound);
    }
  };
  const size_t staples = std::min<size_t>(staple_ranks, column_count_);
  for (uint32_t column = 0; column < staples; ++column) judge(column);
  const Utility best_rejected_staple = std::exchange(best_rejected, 0);
  best_passed = 0;
  if (by_line) {
    for (size_t line = 0; line < lines; ++line) judge(columns_[line]);
    std::ranges::sort(result_.passed);
  } else {
    for (size_t column = staples, end = column_count_; column < end; ++column) judge(column);
  }
  result_.columns_seen = seen;
  result_.best_rejected = std::max(best_rejected, best_rejected_staple);
  result_.best_past_staples = std::max(best_rejected, best_passed);
  return result_;
}

}  // namespace itemsets
