#include "core/runtime/memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <limits>

#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// A backend runs one call at a time, so one counter serves the process. It fills a cache line, since threads
// write it while they read the flags that checkpoint() tests.
struct alignas(64) Counter : std::atomic<size_t> {};
Counter live_bytes;
size_t ceiling = std::numeric_limits<size_t>::max();

// Returns the new count. A locked addition costs about as much as the allocation, so one thread does without.
size_t count(size_t bytes) {
  if (has_helpers()) return live_bytes.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  const size_t total = counted_bytes() + bytes;
  live_bytes.store(total, std::memory_order_relaxed);
  return total;
}

// What malloc takes for a block. Many small ones, as a stream of many groups has, take far more than they
// ask.
size_t footprint_of(size_t bytes) {
  constexpr size_t header = sizeof(size_t);
  constexpr size_t step = alignof(std::max_align_t);
  return std::max((bytes + header + step - 1) / step * step, 2 * step);
}

}  // namespace

void throw_memory_limit() {
  throw Error(ErrorKind::memory_limit, "this call needs more memory than itemsets.max_memory allows",
              "Raise itemsets.max_memory, or ask for less: a smaller k or max_size, a higher min_support or "
              "min_utility, no with_ties, or itemsets.limit_basket_size().");
}

void* allocate_counted(size_t bytes) {
  const bool allowed = count(footprint_of(bytes)) <= ceiling;
  void* block = allowed ? std::malloc(bytes) : nullptr;
  if (block != nullptr) return block;
  count(0 - footprint_of(bytes));
  if (allowed) throw std::bad_alloc();
  throw_memory_limit();
}

void free_counted(void* block, size_t bytes) noexcept {
  std::free(block);
  count(0 - footprint_of(bytes));
}

size_t counted_bytes() { return live_bytes.load(std::memory_order_relaxed); }

size_t spare_bytes() { return ceiling - std::min(ceiling, counted_bytes()); }

MemoryLimit::MemoryLimit(size_t limit, size_t& held)
    : held_(held),
      others_(counted_bytes() - std::min(held, counted_bytes())),
      outer_ceiling_(std::exchange(ceiling, std::min(ceiling, others_ + limit))) {}

MemoryLimit::~MemoryLimit() {
  held_ = counted_bytes() - std::min(others_, counted_bytes());
  ceiling = outer_ceiling_;
}

}  // namespace itemsets
