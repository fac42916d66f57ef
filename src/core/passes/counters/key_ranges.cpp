#include "core/passes/counters/key_ranges.hpp"

namespace itemsets::passes {
namespace {

// Ranges may take this part of the spare memory. More are joined into one, which costs a pass over the keys.
constexpr size_t memory_parts = 16;

}  // namespace

void KeyRanges::add(const Names& keys) {
  const auto key_at = [&](size_t place) {
    return Key{keys[place].order, {std::from_range, keys[place].text}};
  };
  ranges_.push_back({key_at(0), key_at(keys.size() - 1)});
  if (ranges_.size() > 2 * joined_count_) meet_within_ |= join();
}

bool KeyRanges::join() {
  std::ranges::sort(ranges_, {}, [](const Range& range) { return range.low.name(); });
  const bool are_too_many = ranges_.size() * sizeof(Range) > spare_bytes() / memory_parts;
  Vector<Range> joined;
  for (Range& range : ranges_) {
    checkpoint();
    if (joined.empty() || (!are_too_many && joined.back().high.name() < range.low.name())) {
      joined.push_back(std::move(range));
    } else if (joined.back().high.name() < range.high.name()) {
      joined.back().high = std::move(range.high);
    }
  }
  joined_count_ = joined.size();
  return std::exchange(ranges_, std::move(joined)).size() > joined_count_;
}

bool KeyRanges::may_meet() {
  meet_within_ |= join();
  return meet_within_ || meet_across_;
}

void KeyRanges::save(Writer& out) {
  put(out, may_meet());
  put(out, ranges_);
}

void KeyRanges::merge(Reader& saved) {
  meet_within_ |= taken<bool>(saved);
  ranges_.append_range(taken<Vector<Range>>(saved));
  meet_across_ |= join();
}

}  // namespace itemsets::passes
