#pragma once

namespace itemsets::pg {

struct Settings {
  int max_memory_kb;
  int max_threads;
  int exact_closed_limit;
  int algorithm;  // an itemsets::Algorithm
};
extern Settings settings;

void define_settings();

}  // namespace itemsets::pg
