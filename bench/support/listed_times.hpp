// The times of peers that the benchmark cannot run itself. Each was taken beside the baseline, on one thread
// of a shared 2-core AMD EPYC, so only its ratio to the baseline's carries over.
#pragma once

#include <array>
#include <string_view>

namespace itemsets::bench {

struct ListedTime {
  std::string_view peer;
  std::string_view workload;  // the baseline mined all its windows, at k = 500
  double seconds;
  double baseline_seconds;
  bool stopped = false;  // so it needs longer
};

inline constexpr auto all_listed_times = std::to_array<ListedTime>({
    // The same windows. REFIM and EFIM were told the true k-th utility. REFIM, the CPU miner of
    // Tarun-Sreepada/G-HUIM, was rebuilt without its arenas and work stealing, and its time is the search
    // alone.
    {"REFIM", "mushroom", 0.0021, 0.0021 * 8.7},
    {"REFIM", "chess", 0.0189, 0.0189 * 7.7},
    {"REFIM", "retail", 0.073, 0.073 * 2.6},
    {"REFIM", "connect", 0.0464, 0.0464 * 19.1},
    {"native EFIM", "mushroom", 0.037, 0.022},
    {"native EFIM", "chess", 0.044, 0.165},
    {"native EFIM", "retail", 0.40, 0.26},
    {"native EFIM", "connect", 0.50, 0.96},
    {"native EFIM", "chain", 9.3, 4.05},
    {"FHMDS-Naive", "mushroom", 4.4, 0.022},
    {"FHMDS-Naive", "chess", 50, 0.165},
    {"FHMDS-Naive", "retail", 74, 0.26},
    {"FHMDS-Naive", "connect", 400, 0.96, true},
    {"FHMDS-Naive", "chain", 400, 4.05, true},
    // The jobs of the sections rule-speed and bundle-speed, on the whole of retail.
    {"fpgrowth", "retail", 0.39, 0.183},
    {"FTARM", "retail", 6.5, 0.183},
    {"sparse_dot_topn", "retail", 0.09, 0.183},
    {"OPUS Miner", "retail", 0.73, 0.183},
});

}  // namespace itemsets::bench
