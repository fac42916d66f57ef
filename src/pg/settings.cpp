#include "pg/settings.hpp"

#include <algorithm>
#include <climits>

#include "core/runtime/threads.hpp"
#include "core/topk/request.hpp"
#include "pg/boundary.hpp"
#include "pg/guarded_setting.hpp"

extern "C" {
#include <utils/guc.h>
}

namespace itemsets::pg {
namespace {

// The library may load in the middle of a parallel query, where other settings cannot take their values.
#ifdef GUC_ALLOW_IN_PARALLEL
constexpr int any_time = GUC_ALLOW_IN_PARALLEL;
#else
constexpr int any_time = 0;
#endif

constexpr int most_threads = 64;
constexpr int no_ceiling = 0;

constexpr Settings defaults{.max_memory_kb = 1024 * 1024,
                            .max_threads = 2,
                            .exact_closed_limit = default_exact_closed_limit,
                            .notice_after_ms = 3000,
                            .algorithm = static_cast<int>(Algorithm::engine)};

const config_enum_entry algorithms[] = {{"auto", static_cast<int>(Algorithm::engine), false},
                                        {"vert_ds", static_cast<int>(Algorithm::vert_ds), false},
                                        {"vert_naive", static_cast<int>(Algorithm::vert_naive), false},
                                        {nullptr, 0, false}};

int memory_ceiling_kb = no_ceiling;
int thread_ceiling = no_ceiling;

int capped(int wanted, int ceiling) { return ceiling == no_ceiling ? wanted : std::min(wanted, ceiling); }

void assign_max_threads(int threads, void* /*extra*/) { host.max_threads = capped(threads, thread_ceiling); }

void assign_thread_ceiling(int ceiling, void* /*extra*/) {
  host.max_threads = capped(settings.max_threads, ceiling);
}

void define_ceiling(const char* name, const char* description, int& ceiling, int highest, int unit,
                    GucIntAssignHook assign) {
  const bool was_set = was_set_before_loading(name);
  DefineCustomIntVariable(name, description, "0 means no ceiling.", &ceiling, no_ceiling, no_ceiling, highest,
                          PGC_SUSET, unit | any_time, nullptr, assign, nullptr);
  if (was_set && ceiling == no_ceiling) restore_configured_value(name);
}

}  // namespace

Settings settings = defaults;

size_t max_memory_bytes() {
  return static_cast<size_t>(capped(settings.max_memory_kb, memory_ceiling_kb)) * 1024;
}

bool is_at_memory_ceiling() {
  return memory_ceiling_kb != no_ceiling && memory_ceiling_kb <= settings.max_memory_kb;
}

void define_settings() {
  DefineCustomIntVariable("itemsets.max_memory", "Sets the most memory that one call may use.", nullptr,
                          &settings.max_memory_kb, defaults.max_memory_kb, 64, MAX_KILOBYTES, PGC_USERSET,
                          GUC_UNIT_KB | any_time, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("itemsets.max_threads", "Sets the most threads that one call may use.", nullptr,
                          &settings.max_threads, defaults.max_threads, 1, most_threads, PGC_USERSET, any_time,
                          nullptr, assign_max_threads, nullptr);
  DefineCustomIntVariable("itemsets.exact_closed_limit",
                          "Sets the number of closed itemsets past which support statistics are estimated.",
                          nullptr, &settings.exact_closed_limit, defaults.exact_closed_limit, 1, INT_MAX,
                          PGC_USERSET, any_time, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("itemsets.notice_after", "Sets how long a search runs before it sends a notice.",
                          "0 means never.", &settings.notice_after_ms, defaults.notice_after_ms, 0, INT_MAX,
                          PGC_USERSET, GUC_UNIT_MS | any_time, nullptr, nullptr, nullptr);
  DefineCustomEnumVariable("itemsets.algorithm", "Selects the top-k search; all give the same rows.", nullptr,
                           &settings.algorithm, defaults.algorithm, algorithms, PGC_USERSET,
                           GUC_NOT_IN_SAMPLE | any_time, nullptr, nullptr, nullptr);
  define_ceiling("itemsets.memory_ceiling", "Caps itemsets.max_memory.", memory_ceiling_kb, MAX_KILOBYTES,
                 GUC_UNIT_KB, nullptr);
  define_ceiling("itemsets.thread_ceiling", "Caps itemsets.max_threads.", thread_ceiling, most_threads, 0,
                 assign_thread_ceiling);
  MarkGUCPrefixReserved("itemsets");
}

}  // namespace itemsets::pg
