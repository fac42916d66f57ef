// Many short lists of numbers, laid end to end.
#pragma once

#include <numeric>

#include "core/baskets/wire.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

struct Lists {
  Vector<uint32_t> starts{0};
  Vector<uint32_t> members;

  size_t size() const { return starts.size() - 1; }
  std::span<const uint32_t> operator[](size_t list) const {
    return {members.data() + starts[list], members.data() + starts[list + 1]};
  }
  // Ends the list of the members that were added since the last one ended.
  void close() { starts.push_back(members.size()); }
  void push_back(std::span<const uint32_t> list) {
    members.insert(members.end(), list.begin(), list.end());
    close();
  }

  bool operator==(const Lists&) const = default;
};

// As std::set_intersection, but with no branch on the members, and `common` may be where `one` lies. It has
// room for the shorter list. Returns how many it wrote.
inline size_t intersect(std::span<const uint32_t> one, std::span<const uint32_t> other, uint32_t* common) {
  size_t count = 0;
  for (size_t left = 0, right = 0; left < one.size() && right < other.size();) {
    const uint32_t own = one[left];
    const uint32_t others = other[right];
    common[count] = own;
    count += static_cast<size_t>(own == others);
    left += static_cast<size_t>(own <= others);
    right += static_cast<size_t>(others <= own);
  }
  return count;
}

inline void keep_common(Vector<uint32_t>& members, std::span<const uint32_t> other) {
  members.resize(intersect(members, other, members.data()));
}

template <class T, class Less = std::less<>>
void sort_with_checkpoints(Vector<T>& values, const Less& less = {}) {
  std::sort(values.begin(), values.end(), [&](const T& left, const T& right) {
    checkpoint();
    return less(left, right);
  });
}

// for_each(add) runs twice, and calls add(list, member) for each member. A list keeps that order.
template <class ForEach>
Lists grouped(size_t list_count, const ForEach& for_each) {
  // One place ahead, so that filling each list leaves its end, the next one's start, behind.
  Lists lists{Vector<uint32_t>(list_count + 2, 0), {}};
  for_each([&](size_t list, uint32_t /*member*/) {
    checkpoint();
    ++lists.starts[list + 2];
  });
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  lists.members.resize(lists.starts.back());
  for_each([&](size_t list, uint32_t member) {
    checkpoint();
    lists.members[lists.starts[list + 1]++] = member;
  });
  lists.starts.pop_back();
  return lists;
}

inline Vector<uint32_t> sizes_from_starts(const Vector<uint32_t>& starts) {
  Vector<uint32_t> sizes(starts.size() - 1);
  for (size_t list = 0; list < sizes.size(); ++list) sizes[list] = starts[list + 1] - starts[list];
  return sizes;
}

// The sizes were read from a value, which is damaged if they add up to more than `max_total`.
inline Vector<uint32_t> starts_from_sizes(const Vector<uint32_t>& sizes, uint32_t max_total) {
  Vector<uint32_t> starts(sizes.size() + 1);
  uint64_t total = starts[0] = 0;
  for (size_t list = 0; list < sizes.size(); ++list) starts[list + 1] = total += sizes[list];
  require_intact(total <= max_total, "its sizes do not add up");
  return starts;
}

}  // namespace itemsets
