#pragma once

#include <memory_resource>

#include "pg/boundary.hpp"

namespace itemsets::pg {

// The memory of one aggregate state, which goes with the aggregate's context and is capped by
// itemsets.max_memory. Blocks are freed oldest first. Use it inside guard() with no destructor in the way.
//
// Small blocks come from that context, so that many small groups stay within work_mem. Large ones are
// borrowed from outside it while there is room: a few days of sales pass any usual work_mem, and a hash
// aggregate that noticed would write all the other days' rows to disk.
class StateMemory final : public std::pmr::memory_resource {
 public:
  explicit StateMemory(MemoryContext context) : context_(context) {}

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  struct Borrowed;

  MemoryContext context_;
  Borrowed* borrowed_ = nullptr;
  size_t bytes_ = 0;
};

// Lets the C library keep some freed memory for the next group or window. Does not throw.
void reuse_freed_memory();

}  // namespace itemsets::pg
