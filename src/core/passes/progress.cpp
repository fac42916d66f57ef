#include "core/passes/progress.hpp"

namespace itemsets::passes {
namespace {

Progress current;

void show() {
  if (show_progress != nullptr) show_progress(current);
}

}  // namespace

void (*show_progress)(const Progress&) = nullptr;

void begin_phase(Phase phase, uint32_t pass, uint64_t batches_total) {
  current = {phase, pass, 0, batches_total};
  show();
}

void note_batches_done(uint64_t count) {
  if (count <= current.batches_done) return;
  current.batches_done = count;
  show();
}

}  // namespace itemsets::passes
