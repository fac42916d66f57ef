#include "bench/support/peers.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "bench/support/database.hpp"
#include "bench/support/listed_times.hpp"
#include "bench/support/process.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

struct Mined {
  double seconds;
  long itemsets;
};

// For a peer that has no k: calls mine(file, threshold) for each window, with its true k-th utility.
template <typename Mine>
PeerTime with_known_thresholds(const std::string& peer, const Workload& workload, int k, const Mine& mine) {
  baseline_seconds(workload, k);
  PeerTime total{0, false};
  for (int period = 1; period <= workload.window_count(); ++period) {
    const std::string lines = workload.lines_of_window(period);
    const std::string threshold =
        database()
            .execute("SELECT min(utility) FROM baseline_answer WHERE period = $1", {std::to_string(period)})
            .text();
    const Mined mined = mine(write_spmf("window", lines), threshold);
    const std::string all_above = call("top_k", store_value(lines), "NULL, min_utility => " + threshold);
    require_same(std::to_string(mined.itemsets), std::to_string(database().execute(all_above).rows()),
                 peer + "'s number of itemsets");
    total.seconds += mined.seconds;
  }
  return total;
}

}  // namespace

std::filesystem::path write_spmf(const std::string& name, const std::string& lines) {
  const client::Result baskets = database().execute(
      std::format("SELECT itemsets.to_spmf(itemsets.collect(basket, item, utility)) FROM ({}) lines", lines));
  std::string text;
  for (int row = 0; row < baskets.rows(); ++row) text += baskets.text(row) + '\n';
  return write_file(scratch_file(name), text);
}

BaselineRun run_baseline(const std::filesystem::path& file, const std::vector<std::string>& arguments) {
  std::vector<std::string> command{setting("BASELINE"), file};
  command.insert(command.end(), arguments.begin(), arguments.end());
  ProgramRun run = run_program(command);
  return {number_after("mining_s", run.errors), std::move(run.output)};
}

double baseline_seconds(const Workload& workload, int k) {
  static std::map<std::pair<std::string, int>, BaselineRun> runs;
  BaselineRun& known = runs[{workload.name, k}];
  if (known.rows.empty()) {
    const double seconds = median_of_runs([&] {
      known = run_baseline(
          std::format("{}/{}.spmf", setting("DATA"), workload.name),
          {std::to_string(k), std::to_string(workload.batch_baskets), std::to_string(workload.window_size)});
      return known.seconds;
    });
    known.seconds = seconds;
  }
  database().execute("CREATE TABLE IF NOT EXISTS baseline_answer OF answer_row; TRUNCATE baseline_answer");
  database().copy_in("COPY baseline_answer FROM STDIN", known.rows);
  return known.seconds;
}

std::optional<PeerTime> converted_time(const std::string& peer, const Workload& workload) {
  for (const ListedTime& listed : all_listed_times) {
    if (listed.peer != peer || listed.workload != workload.name) continue;
    return PeerTime{listed.seconds / listed.baseline_seconds * baseline_seconds(workload, 500),
                    listed.stopped};
  }
  return std::nullopt;
}

double converted_retail_seconds(const std::string& peer) {
  return converted_time(peer, load_workload("retail")).value().seconds;
}

// Its output keeps only the last windows, so there is no answer to check.
std::optional<PeerTime> run_fhmds_naive(const Workload& workload, int k, double limit) {
  if (setting("FHMDS_NAIVE").empty()) return std::nullopt;

  const auto run =
      run_program_within(limit, {setting("FHMDS_NAIVE"),
                                 write_spmf("full", lines_between(workload.name, 1, workload.basket_count())),
                                 std::to_string(k), std::to_string(workload.batch_baskets),
                                 std::to_string(workload.window_size), scratch_file("itemsets")});
  return PeerTime{run ? run->seconds : limit, !run};
}

std::optional<PeerTime> run_dphim(const Workload& workload, int k) {
  if (setting("DPHIM").empty()) return std::nullopt;
  return with_known_thresholds(
      "DPHIM", workload, k, [](const std::string& file, const std::string& threshold) {
        const double seconds = median_of_runs([&] {
          return run_program({setting("DPHIM"), "-a", "efim", "-s", "sp", "-t", "2", "-m", threshold, "-i",
                              file, "-o", scratch_file("itemsets")})
              .seconds;
        });
        return Mined{seconds, std::ranges::count(read_file(scratch_file("itemsets")), '#')};
      });
}

std::optional<PeerTime> run_refim(const Workload& workload, int k) {
  if (setting("REFIM").empty()) return std::nullopt;
  return with_known_thresholds(
      "REFIM", workload, k, [](const std::string& file, const std::string& threshold) {
        const std::string output = run_program({setting("REFIM"), file, threshold}).output;
        return Mined{number_after("seconds", output), std::lround(number_after("answer", output))};
      });
}

}  // namespace itemsets::bench
