// The other miners. bench/run says how each is named and called.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/support/workloads.hpp"

namespace itemsets::bench {

// Writes a query of (basket, item, utility) in SPMF's format.
std::filesystem::path write_spmf(const std::string& name, const std::string& lines);

struct BaselineRun {
  double seconds;    // of mining, without reading the file
  std::string rows;  // of the type answer_row, as COPY reads them
};

BaselineRun run_baseline(const std::filesystem::path& file, const std::vector<std::string>& arguments);

// Mines a workload, or recalls having done so, and leaves the answer in the table baseline_answer.
double baseline_seconds(const Workload& workload, int k);

struct PeerTime {
  double seconds;
  bool stopped;  // so it needs longer

  std::string prefix() const { return stopped ? "over " : ""; }
};

// A peer's time of listed_times.hpp, if it has one, scaled by the baseline's time here over its time there.
std::optional<PeerTime> converted_time(const std::string& peer, const Workload& workload);
double converted_retail_seconds(const std::string& peer);

// Nothing, unless the peer's setting names a program.
std::optional<PeerTime> run_fhmds_naive(const Workload& workload, int k, double limit);
std::optional<PeerTime> run_dphim(const Workload& workload, int k);
std::optional<PeerTime> run_refim(const Workload& workload, int k);

}  // namespace itemsets::bench
