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

// glibc hands freed memory back to the kernel, only to fault it in again, unless that is less than twice the
// largest block it has seen freed. The faults are up to a fifth of mining small windows, so it is shown a
// block, which is never touched. Any large sort leaves a backend in the same state, and thresholds that an
// administrator has set for malloc stay as they are.
void reuse_freed_memory() {
  // Twice this holds a window of a million lines, and is the most that an idle backend then keeps.
  constexpr size_t shown_bytes = size_t{16} << 20;
  static bool shown = false;
  if (std::exchange(shown, true)) return;
  void* volatile block = std::malloc(shown_bytes);
  std::free(block);
}

}  // namespace itemsets::pg
