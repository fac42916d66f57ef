#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bench/support/settings.hpp"

namespace itemsets::bench {

template <typename Work>
double seconds_of(Work&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

inline double geometric_mean(const std::vector<double>& values) {
  double log_sum = 0;
  for (const double value : values) log_sum += std::log(value);
  return std::exp(log_sum / static_cast<double>(values.size()));
}

// The median of the seconds that `run` returns: of eleven short runs, five longer ones, three long ones,
// or one very long.
template <typename Run>
double median_of_runs(Run&& run) {
  std::vector<double> seconds{run()};
  const std::size_t runs = is_trial() || seconds[0] > 15 ? 1
                           : seconds[0] > 1.5            ? 3
                           : seconds[0] > 0.05           ? 5
                                                         : 11;
  while (seconds.size() < runs) seconds.push_back(run());
  return median(seconds);
}

// The medians of the seconds that each returns. They take turns, so that the machine's moods meet both alike.
template <typename One, typename Other>
std::pair<double, double> medians_in_turns(int rounds, One&& one, Other&& other) {
  std::vector<double> ones;
  std::vector<double> others;
  for (int round = 0; round < full_or_trial(rounds, 1); ++round) {
    ones.push_back(one());
    others.push_back(other());
  }
  return {median(ones), median(others)};
}

// A time counts only beside a right answer.
inline void require_same(const std::string& found, const std::string& expected, const std::string& what) {
  if (found != expected) throw std::runtime_error(what + ": found " + found + ", expected " + expected);
}

}  // namespace itemsets::bench
