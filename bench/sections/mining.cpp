// Top-k of every window of the standard workloads, beside the other miners.
#include <format>
#include <map>

#include "bench/sections/sections.hpp"
#include "bench/support/chart.hpp"
#include "bench/support/database.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

// Of measurements that are compared.
constexpr int rounds = 3;

// Checks a query's rows against the baseline's answer, one by one, and returns their digest.
std::string check_against_baseline(const std::string& rows) {
  database().execute("CALL check_answer($1, 'baseline_answer')", {rows});
  return digest_of("TABLE baseline_answer");
}

double seconds_from_lines(const Workload& workload, int k) {
  baseline_seconds(workload, k);
  const Measurement ours =
      measure(digest(workload.top_k_of_windows(workload.collect_batches(), k)), two_threads);
  require_same(ours.answer, digest_of("TABLE baseline_answer"), workload.name + " from lines");
  return ours.seconds;
}

}  // namespace

void mine_stored_batches() {
  Table table("stored", "Every window, from stored batches",
              {"workload", "k", "baseline ms", "1 thread ms", "times the baseline", "2 threads ms",
               "times 1 thread", "peak MB"});
  std::map<int, std::vector<double>> ratios;
  std::vector<Panel> panels;
  for (const Workload& workload : load_standard_workloads()) {
    const std::string batches = workload.store_batches();
    Panel panel{workload.name, {{"baseline", {}}, {"1 thread", {}}, {"2 threads", {}}}};
    for (const int k : k_values()) {
      const double baseline = baseline_seconds(workload, k);
      const std::string rows = workload.top_k_of_windows(batches, k);
      const std::string expected = check_against_baseline(rows);
      double peak_megabytes = 0;
      const auto seconds_with = [&](const std::string& threads) {
        const Measurement ours = measure(digest(rows), threads);
        require_same(ours.answer, expected, workload.name + " after " + threads);
        peak_megabytes = std::max(peak_megabytes, ours.peak_megabytes);
        return ours.seconds;
      };
      const auto [one, two] = medians_in_turns(
          rounds, [&] { return seconds_with(one_thread); }, [&] { return seconds_with(two_threads); });

      ratios[k].push_back(baseline / one);
      const double gain = one / two;
      table.add({workload.name, k, milliseconds(baseline), milliseconds(one), at_least(3, ratios[k].back()),
                 milliseconds(two), one > 0.02 ? at_least(1.6, gain) : figure(gain),
                 at_most(400, peak_megabytes)});
      panel.series[0].points.emplace_back(k, baseline * 1000);
      panel.series[1].points.emplace_back(k, one * 1000);
      panel.series[2].points.emplace_back(k, two * 1000);
    }
    panels.push_back(panel);
  }
  for (const auto& [k, values] : ratios) {
    table.add({"geometric mean", k, "", "", at_least(6, geometric_mean(values))});
  }
  table.publish("Ours is the whole query. The baseline's time is mining alone, on one thread.");
  draw_chart("stored", {"k", "milliseconds", "y"}, panels);
}

void race_refim() {
  const bool runs_here = !setting("REFIM").empty();
  Table table("refim", "Every window from stored batches, beside REFIM: k = 500, one thread",
              {"workload", "REFIM's search ms", "ours ms", "times REFIM"});
  std::vector<double> ratios;
  for (const Workload& workload : load_standard_workloads()) {
    if (!runs_here && !converted_time("REFIM", workload)) continue;
    const std::string query = digest(workload.top_k_of_windows(workload.store_batches(), 500));
    const auto theirs = [&] {
      return (runs_here ? run_refim(workload, 500) : converted_time("REFIM", workload)).value().seconds;
    };
    const auto [refim, ours] = medians_in_turns(rounds, theirs, [&] {
      const Measurement measured = measure(query, one_thread);
      require_same(measured.answer, digest_of("TABLE baseline_answer"), workload.name);
      return measured.seconds;
    });
    ratios.push_back(refim / ours);
    table.add({workload.name, milliseconds(refim), milliseconds(ours), at_least(0.7, ratios.back())});
  }
  if (!ratios.empty()) table.add({"geometric mean", "", "", at_least(2, geometric_mean(ratios))});
  table.publish(std::format(
      "REFIM {}. It is told the true k-th utility and only counts, and its time leaves out reading, sorting "
      "and indexing the baskets. Ours is the whole query.",
      runs_here ? "ran side by side"
                : "was not run: its times from another machine are scaled by the baseline's there and here"));
}

void mine_lines() {
  Table table("lines", "One query from the lines table to every window's answer, k = 500, both cores",
              {"workload", "bare scan ms", "ours ms", "native EFIM ms (converted)", "times EFIM",
               "FHMDS-Naive s (converted)", "times FHMDS-Naive"});
  std::vector<double> ratios;
  for (const Workload& workload : load_standard_workloads()) {
    const double scan =
        measure(std::format(
                    "SELECT count(*), sum(utility) FROM {} WHERE batch <= {} GROUP BY batch ORDER BY batch",
                    workload.name, workload.batch_count))
            .seconds;
    const double ours = seconds_from_lines(workload, 500);
    const PeerTime efim = converted_time("native EFIM", workload).value();
    const PeerTime naive = converted_time("FHMDS-Naive", workload).value();
    ratios.push_back(efim.seconds / ours);
    table.add({workload.name, milliseconds(scan), milliseconds(ours), milliseconds(efim.seconds),
               figure(ratios.back()), naive.prefix() + figure(naive.seconds),
               at_least(100, naive.seconds / ours, naive.prefix())});
  }
  table.add({"geometric mean", "", "", "", at_least(2, geometric_mean(ratios))});
  table.publish(
      "The converted times were not measured in this run: they are times taken beside the baseline on "
      "another "
      "machine, scaled by the baseline's time here. EFIM was told the true k-th utility. The bare scan "
      "groups "
      "the same lines into count and sum.");
}

void run_slow_peers() {
  const int k = full_or_trial(500, 5);
  Table table("peers", std::format("Other miners, run side by side, k = {}", k),
              {"workload", "ours s", "FHMDS-Naive s", "times FHMDS-Naive", "DPHIM s", "times DPHIM"});
  for (const Workload& workload : load_standard_workloads()) {
    const double ours = seconds_from_lines(workload, k);
    std::vector<Cell> row{workload.name, figure(ours)};
    const auto compare = [&](const std::optional<PeerTime>& peer, double target) {
      row.emplace_back(peer ? peer->prefix() + figure(peer->seconds) : "not run");
      row.push_back(peer ? at_least(target, peer->seconds / ours, peer->prefix()) : "");
    };
    // It is given up once it is past the target.
    compare(run_fhmds_naive(workload, k, std::max(time_limit("10"), 105 * ours)), 100);
    compare(run_dphim(workload, k), 2);
    table.add(row);
  }
  table.publish(
      "Ours is one query from the lines table, on both cores. The peers' times are whole processes that read "
      "a file. DPHIM runs EFIM with its scheduler sp on two threads, once a window, and is told the true "
      "k-th utility.");
}

void mine_ten_times_the_data() {
  const Workload workload = load_workload(full_or_trial("chain", "mushroom"));
  const std::string batches = workload.store_batches();
  store("larger_batches", "SELECT * FROM batches LIMIT 0");
  for (int batch = 1; batch <= workload.batch_count; ++batch) {
    // A tenth of the lines get another item, so that the copies of a basket do not simply merge.
    database().execute(std::format(R"(
        INSERT INTO larger_batches
        SELECT {1}, itemsets.collect(basket * 10 + copy,
                                     CASE WHEN draw % 10 = 0 THEN draw / 10 % items + 1 ELSE item END, utility)
        FROM (SELECT *, hashint8(basket * 1000000::bigint + item * 10 + copy) & 2147483647 AS draw
              FROM {0}, generate_series(0, 9) copy WHERE batch = {1} ORDER BY copy, basket) lines,
             (SELECT max(item) AS items FROM {0} WHERE batch = 1) catalogue)",
                                   workload.name, batch));
  }

  Table table("scale", "Ten times the " + workload.name + " workload, one thread",
              {"k", "ms", "ten times: ms", "time ratio", "peak MB", "ten times: peak MB", "memory ratio"});
  const std::string settings = one_thread + "SET itemsets.max_memory = '8GB';";
  for (const int k : k_values()) {
    const std::string larger_query = digest(workload.top_k_of_windows("TABLE larger_batches", k));
    const Measurement plain = measure(digest(workload.top_k_of_windows(batches, k)), settings);
    const Measurement larger = measure(larger_query, settings);
    require_same(measure(larger_query, settings + two_threads).answer, larger.answer, "two threads");
    table.add({k, milliseconds(plain.seconds), milliseconds(larger.seconds),
               at_most(12, larger.seconds / plain.seconds), figure(plain.peak_megabytes),
               figure(larger.peak_megabytes), at_most(10, larger.peak_megabytes / plain.peak_megabytes)});
  }
  table.publish(
      "Each batch holds ten copies of every basket, each with a random tenth of its items replaced.");
}

}  // namespace itemsets::bench
