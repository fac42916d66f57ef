#include "pg/miner_cache.hpp"

#include <list>

#include "pg/boundary.hpp"

extern "C" {
#include <access/xact.h>
#include <postmaster/bgworker.h>
}

namespace itemsets::pg {
namespace {

constexpr size_t max_miners = 256;
// A server may have hundreds of idle sessions, but only one worker for a database.
constexpr size_t idle_session_bytes = size_t{64} << 20;

bool keeping = false;

// Most recently used first.
std::list<KeptMiner>& miners() {
  static std::list<KeptMiner> list;
  return list;
}

void trim_to(size_t limit) {
  size_t bytes = 0;
  size_t count = 0;
  miners().remove_if([&](const KeptMiner& kept) {
    const bool fits = bytes + kept.held <= limit && ++count <= max_miners;
    if (fits) bytes += kept.held;
    return !fits;
  });
}

void stop_keeping(XactEvent /*event*/, void* /*argument*/) {
  if (keeping) keep_miners(false);
}

}  // namespace

void keep_miners(bool on) {
  static bool registered = false;
  if (!std::exchange(registered, true)) RegisterXactCallback(stop_keeping, nullptr);
  keeping = on;
  if (!on)
    trim_to(MyBgworkerEntry != nullptr ? max_memory_bytes()
                                       : std::min(idle_session_bytes, max_memory_bytes()));
}

KeptMiner* process_miner_for(const Value& value, const Scope& scope) {
  if (!keeping) return nullptr;
  trim_to(max_memory_bytes());
  auto best = miners().end();
  size_t most_lines = 0;
  for (auto kept = miners().begin(); kept != miners().end(); ++kept) {
    const size_t lines = kept->miner.lines_shared_with(value, scope);
    if (lines <= most_lines) continue;
    most_lines = lines;
    best = kept;
  }
  if (best == miners().end()) return &miners().emplace_front();
  miners().splice(miners().begin(), miners(), best);
  return &*best;
}

}  // namespace itemsets::pg
