#include "core/closed/witness.hpp"

#include <algorithm>
#include <cmath>

#include "core/closed/count.hpp"

namespace itemsets::closed {
namespace {

// Shares of a window's lines. The newest are left out, since they are the likeliest to change.
constexpr double newest_share = 1.0 / 16;
constexpr double least_share = 0.5;
constexpr double most_share = 0.8;
// A count that proves nothing is wasted, so it is not repeated at once.
constexpr unsigned windows_after_failure = 16;

Vector<uint64_t> sorted_fingerprints(const Vector<Segment>& segments) {
  Vector<uint64_t> fingerprints(segments.size());
  std::ranges::transform(segments, fingerprints.begin(), &Segment::fingerprint);
  std::ranges::sort(fingerprints);
  return fingerprints;
}

// Late segments with about that share of the lines. None if they would be gone after one slide.
Vector<Segment> late_segments(const Value& value, double share) {
  const auto lines = static_cast<double>(value.line_count());
  Vector<Segment> late;
  double newer = 0;
  for (size_t index = value.segments().size(); index-- > 1;) {
    const Segment& segment = value.segments()[index];
    if (newer >= newest_share * lines) late.push_back(segment);
    newer += segment.line_count;
    if (newer >= (newest_share + share) * lines) return late;
  }
  return {};
}

}  // namespace

void Witness::forget() {
  fingerprints_.clear();
  expected_ = 0;
  windows_to_skip_ = 0;
}

bool Witness::is_within(const Value& value) const {
  return !fingerprints_.empty() &&
         std::ranges::includes(sorted_fingerprints(value.segments()), fingerprints_);
}

bool Witness::shows_too_many(const Value& value, Count basket_count, Count min_support, uint64_t limit) {
  // A basket with lines in several segments is another basket in the window than in a part of it.
  size_t baskets_apart = 0;
  for (const Segment& segment : value.segments()) baskets_apart += segment.basket_count;
  if (baskets_apart != basket_count) return false;
  if (is_within(value)) return true;
  if (windows_to_skip_ > 0) {
    --windows_to_skip_;
    return false;
  }

  // The count seldom grows faster than the cube of the lines.
  const double share = std::max(std::cbrt((static_cast<double>(limit) + 1) / (expected_ + 1)), least_share);
  const Vector<Segment> late = share <= most_share ? late_segments(value, share) : Vector<Segment>();
  if (late.empty()) return false;
  ++counts_;
  if (count_closed(table_of(decode(Value(late))), min_support, limit)) {
    windows_to_skip_ = windows_after_failure;
    return false;
  }
  fingerprints_ = sorted_fingerprints(late);
  return true;
}

}  // namespace itemsets::closed
