// How far the running call has come.
#pragma once

#include <cstdint>

namespace itemsets::passes {

enum class Phase : uint8_t { reading, census, checking_keys, searching, pricing, mining, storing, count };

struct Progress {
  Phase phase = Phase::reading;
  uint32_t pass = 0;  // counted from 1
  uint64_t batches_done = 0;
  uint64_t batches_total = 0;  // 0 if it is not known
};

// What the program around the core provides, if anybody is to see it. It runs on the calling thread.
extern void (*show_progress)(const Progress&);

void begin_phase(Phase phase, uint32_t pass = 0, uint64_t batches_total = 0);
// Never goes back within a phase.
void note_batches_done(uint64_t count);

}  // namespace itemsets::passes
