// Containers whose memory counts against the limit of the running call.
#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace itemsets {

void* allocate_counted(size_t bytes);
void free_counted(void* block, size_t bytes) noexcept;
size_t counted_bytes();
// What the running call may still allocate.
size_t spare_bytes();

// Limits what is allocated while it lives. `held` is what the caller's state keeps between calls: it
// counts against the limit, and is brought up to date on exit. An enclosing limit holds too.
class MemoryLimit {
 public:
  MemoryLimit(size_t limit, size_t& held);
  ~MemoryLimit();
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;

 private:
  size_t& held_;
  size_t others_;
  size_t outer_ceiling_;
};

[[noreturn]] void throw_memory_limit();

template <class T>
struct CountingAllocator {
  using value_type = T;

  CountingAllocator() = default;
  template <class Other>
  CountingAllocator(const CountingAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
  T* allocate(size_t count) { return static_cast<T*>(allocate_counted(count * sizeof(T))); }
  void deallocate(T* block, size_t count) noexcept { free_counted(block, count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)

  // Most buffers are overwritten at once, so growing one does not zero it.
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const CountingAllocator& /*other*/) const { return true; }
};

// Unlike std::vector, Vector(n) and resize(n) leave trivial elements uninitialised.
template <class T>
using Vector = std::vector<T, CountingAllocator<T>>;

// Resizes a buffer that is about to be overwritten, without copying what it held.
template <class T>
T* make_room(Vector<T>& buffer, size_t size) {
  if (size > buffer.capacity()) {
    const size_t capacity = std::max(size, buffer.capacity() * 3 / 2);
    buffer = Vector<T>();
    buffer.reserve(capacity);
  }
  buffer.resize(size);
  return buffer.data();
}

using Bytes = Vector<uint8_t>;
using CountedString = std::basic_string<char, std::char_traits<char>, CountingAllocator<char>>;

template <class Key, class Mapped, class Hash = std::hash<Key>>
using HashMap =
    tsl::robin_map<Key, Mapped, Hash, std::equal_to<Key>, CountingAllocator<std::pair<Key, Mapped>>>;

}  // namespace itemsets
