#include "core/baskets/key_outline.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Keys come in several series at once: sales and credit notes, or one for each till.
constexpr size_t most_ranges = 8;
// The utility of a key in an outline.
constexpr Utility ends_range = 0;
constexpr Utility begins_range = 1;

uint64_t distance(const Name& low, const Name& high) {
  if (low.text.empty()) return static_cast<uint64_t>(high.order) - static_cast<uint64_t>(low.order);
  return UINT64_MAX - (std::ranges::mismatch(low.text, high.text).in1 - low.text.begin());
}

// The places of the keys that follow the widest gaps, ascending, and then the number of keys.
Vector<size_t> range_ends(const Names& keys) {
  Vector<std::pair<uint64_t, size_t>> gaps;
  gaps.reserve(keys.size());
  for (size_t index = 1; index < keys.size(); ++index) {
    checkpoint(index);
    gaps.emplace_back(distance(keys[index - 1], keys[index]), index);
  }
  const size_t cuts = std::min(gaps.size(), most_ranges - 1);
  std::nth_element(gaps.data(), gaps.data() + cuts, gaps.data() + gaps.size(), std::greater());
  Vector<size_t> ends{keys.size()};
  for (const auto& gap : std::span(gaps).first(cuts)) ends.push_back(gap.second);
  std::ranges::sort(ends);
  return ends;
}

size_t count_below(const Names& keys, const Name& bound) {
  const int64_t* first = keys.orders().data();
  const auto is_below = [&](const int64_t& order) { return keys[&order - first] < bound; };
  return std::partition_point(first, first + keys.size(), is_below) - first;
}

}  // namespace

Bytes key_outline(const Names& keys) {
  Batch outline;
  if (keys.size() == 0) return encode(outline);
  outline.keys = Names(keys.kind());
  outline.item_names.push_back({});
  const auto add = [&](size_t key, Utility role) {
    outline.keys.push_back(keys[key]);
    outline.items.push_back(0);
    outline.utilities.push_back(role);
    outline.starts.push_back(outline.items.size());
  };
  size_t begin = 0;
  for (const size_t end : range_ends(keys)) {
    if (begin < end - 1) add(begin, begins_range);
    add(end - 1, ends_range);
    begin = end;
  }
  return encode(outline);
}

bool may_hold_any(const Value& outline, const Names& keys) {
  if (keys.size() == 0) return false;
  for (const Segment& segment : outline.segments()) {
    require_same_kind("keys", segment.key_kind, keys.kind());
    const Batch bounds = decode(segment);
    for (size_t bound = 0; bound < bounds.basket_count(); ++bound) {
      const size_t next = count_below(keys, bounds.keys[bound]);
      if (next == keys.size()) break;
      if (bounds.utilities[bound] == begins_range && bound + 1 < bounds.basket_count()) ++bound;
      if (keys[next] <= bounds.keys[bound]) return true;
    }
  }
  return false;
}

}  // namespace itemsets
