#pragma once

namespace itemsets::pg {

inline constexpr int default_exact_closed_limit = 5'000'000;

// What the session asks for. max_memory_bytes() and worker_count() also obey the ceilings.
struct Settings {
  int max_memory_kb;
  int max_threads;
  int exact_closed_limit;
  int notice_after_ms;
  int algorithm;  // an itemsets::Algorithm
};
extern Settings settings;

// Whether raising itemsets.max_memory would change nothing.
bool is_at_memory_ceiling();

void define_settings();

}  // namespace itemsets::pg
