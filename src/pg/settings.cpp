#include "pg/settings.hpp"

#include <climits>

#include "core/runtime/threads.hpp"
#include "core/topk/request.hpp"
#include "pg/boundary.hpp"

extern "C" {
#include <utils/guc.h>
}

namespace itemsets::pg {
namespace {

constexpr Settings defaults{.max_memory_kb = 1024 * 1024,
                            .max_threads = 2,
                            .exact_closed_limit = 5'000'000,
                            .algorithm = static_cast<int>(Algorithm::engine)};

const config_enum_entry algorithms[] = {{"auto", static_cast<int>(Algorithm::engine), false},
                                        {"vert_ds", static_cast<int>(Algorithm::vert_ds), false},
                                        {"vert_naive", static_cast<int>(Algorithm::vert_naive), false},
                                        {nullptr, 0, false}};

void assign_max_threads(int threads, void* /*extra*/) { host.max_threads = threads; }

}  // namespace

Settings settings = defaults;

size_t max_memory_bytes() { return static_cast<size_t>(settings.max_memory_kb) * 1024; }

void define_settings() {
  DefineCustomIntVariable("itemsets.max_memory", "Sets the most memory that one call may use.", nullptr,
                          &settings.max_memory_kb, defaults.max_memory_kb, 64, MAX_KILOBYTES, PGC_USERSET,
                          GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("itemsets.max_threads", "Sets the most threads that one call may use.", nullptr,
                          &settings.max_threads, defaults.max_threads, 1, 64, PGC_USERSET, 0, nullptr,
                          assign_max_threads, nullptr);
  DefineCustomIntVariable("itemsets.exact_closed_limit",
                          "Sets the number of closed itemsets past which support statistics are estimated.",
                          nullptr, &settings.exact_closed_limit, defaults.exact_closed_limit, 1, INT_MAX,
                          PGC_USERSET, 0, nullptr, nullptr, nullptr);
  DefineCustomEnumVariable("itemsets.algorithm", "Selects the top-k search; all give the same rows.", nullptr,
                           &settings.algorithm, defaults.algorithm, algorithms, PGC_USERSET,
                           GUC_NOT_IN_SAMPLE, nullptr, nullptr, nullptr);
  MarkGUCPrefixReserved("itemsets");
}

}  // namespace itemsets::pg
