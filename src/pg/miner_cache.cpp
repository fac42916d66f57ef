#include "pg/miner_cache.hpp"

#include <algorithm>
#include <list>
#include <optional>

#include "pg/boundary.hpp"

extern "C" {
#include <access/xact.h>
#include <postmaster/bgworker.h>
}

namespace itemsets::pg {
namespace {

constexpr size_t max_kept = 256;
// A server may have hundreds of sessions that read, few that refresh, and only one worker for a database.
constexpr size_t reading_session_bytes = size_t{64} << 20;
constexpr size_t refreshing_session_part = 2;  // of itemsets.max_memory

bool keeping = false;
bool has_refreshed = false;

constexpr unsigned amendments_per_mining = 4;
unsigned amendments = 0;       // calls to the engine that were told to amend, since one was not
std::optional<bool> amending;  // once it is settled for this call

// Most recently used first.
std::list<KeptMiner>& miners() {
  static std::list<KeptMiner> list;
  return list;
}

struct NamedTracker : KeptTracker {
  std::string name;
};

std::list<NamedTracker>& trackers() {
  static std::list<NamedTracker> list;
  return list;
}

// Returns the bytes that are left of the limit.
template <class Kept>
size_t trim(std::list<Kept>& list, size_t limit) {
  size_t count = 0;
  list.remove_if([&](const Kept& kept) {
    const bool fits = kept.held <= limit && ++count <= max_kept;
    if (fits) limit -= kept.held;
    return !fits;
  });
  return limit;
}

void trim_to(size_t limit) { trim(trackers(), trim(miners(), limit)); }

size_t idle_bytes() {
  const size_t most = max_memory_bytes();
  if (MyBgworkerEntry != nullptr) return most;
  return std::max(std::min(reading_session_bytes, most), has_refreshed ? most / refreshing_session_part : 0);
}

void stop_keeping(XactEvent /*event*/, void* /*argument*/) {
  if (keeping) keep_miners(false);
}

}  // namespace

void keep_miners(bool on) {
  static bool registered = false;
  if (!std::exchange(registered, true)) RegisterXactCallback(stop_keeping, nullptr);
  keeping = on;
  amending.reset();
  if (!on) trim_to(idle_bytes());
}

bool prefers_amending() {
  if (!amending) {
    amending = miners().empty() && amendments < amendments_per_mining;
    amendments = *amending ? amendments + 1 : 0;
  }
  return *amending;
}

void expect_more_refreshes() { has_refreshed = true; }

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

KeptTracker& process_tracker_for(std::string_view name) {
  trim_to(max_memory_bytes());
  auto found = std::ranges::find(trackers(), name, &NamedTracker::name);
  if (found == trackers().end()) found = trackers().insert(found, {{}, std::string(name)});
  trackers().splice(trackers().begin(), trackers(), found);
  return *found;
}

}  // namespace itemsets::pg
