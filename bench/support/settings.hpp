// The benchmark's settings, which come from the environment. bench/run describes them.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace itemsets::bench {

inline std::string setting(const char* name, const char* fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

// A trial checks the benchmark itself: small inputs, one run each, and figures that mean nothing.
inline bool is_trial() { return setting("TRIAL") == "1"; }

template <typename T>
T full_or_trial(T full, T trial) {
  return std::move(is_trial() ? trial : full);
}

inline std::vector<int> k_values() {
  std::istringstream list(setting("K", full_or_trial("100 500 900", "20")));
  std::vector<int> values;
  for (int k = 0; list >> k;) values.push_back(k);
  return values;
}

// Seconds after which a run that is known to be slow is given up.
inline double time_limit(const char* fallback) {
  return std::stod(setting("TIME_LIMIT", full_or_trial(fallback, "3")));
}

}  // namespace itemsets::bench
