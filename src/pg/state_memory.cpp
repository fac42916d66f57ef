#include <algorithm>
#include <cstdlib>
#include <list>

#include "pg/call_site.hpp"
#include "pg/state_memory.hpp"

namespace itemsets::pg {
namespace {

constexpr size_t large_block = 2048;

}  // namespace

struct StateMemory::Borrowed {
  std::list<Bytes> blocks;
};

void* StateMemory::do_allocate(size_t bytes, size_t /*alignment*/) {
  if (bytes_ + bytes > max_memory_bytes()) throw_memory_limit();
  bytes_ += bytes;
  if (bytes < large_block || counted_bytes() + bytes > max_memory_bytes() / 2)
    return MemoryContextAllocExtended(context_, bytes, MCXT_ALLOC_HUGE);
  if (borrowed_ == nullptr) borrowed_ = make_in<Borrowed>(context_);
  return borrowed_->blocks.emplace_back(bytes).data();
}

void StateMemory::do_deallocate(void* memory, size_t bytes, size_t /*alignment*/) {
  bytes_ -= bytes;
  if (borrowed_ != nullptr && !borrowed_->blocks.empty() && borrowed_->blocks.front().data() == memory) {
    borrowed_->blocks.pop_front();
  } else {
    pfree(memory);
  }
}

// glibc hands freed memory back to the kernel, for each group to fault in again, unless that is less than
// twice the largest block it has seen freed. So it is shown one, which is never touched.
void expect_work_on(size_t lines) {
  constexpr size_t bytes_per_line = 48;
  constexpr size_t most_bytes = size_t{16} << 20;
  static size_t shown = size_t{128} << 10;
  const size_t bytes = std::min(lines * bytes_per_line, most_bytes);
  if (bytes <= shown) return;
  shown = bytes;
  void* volatile block = std::malloc(bytes);
  std::free(block);
}

}  // namespace itemsets::pg
