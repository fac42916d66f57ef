// The experiments of the top-k paper, with its two searches beside the engine.
#include <array>
#include <format>
#include <functional>

#include "bench/sections/sections.hpp"
#include "bench/support/chart.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

constexpr std::array all_algorithms{"auto", "vert_ds", "vert_naive"};

struct Experiment {
  std::string name;
  std::string variable;
  std::vector<int> values;
  std::function<void(int value, Workload& workload, int& k)> apply;
};

Panel vary(const Experiment& experiment, const Workload& standard, Table& table) {
  const double limit = time_limit("20");
  Panel panel{standard.name, {}};
  for (const char* algorithm : all_algorithms) panel.series.push_back({algorithm, {}});
  std::array<int, all_algorithms.size()> timeouts{};

  for (const int value : experiment.values) {
    Workload workload = standard;
    int k = full_or_trial(500, 5);
    experiment.apply(value, workload, k);
    const std::string query = digest(workload.top_k_of_windows(workload.store_batches(), k));
    std::vector<Cell> row{workload.name, value};
    std::optional<std::string> answer;
    for (std::size_t index = 0; index < all_algorithms.size(); ++index) {
      if (timeouts[index] == 2) {
        row.emplace_back("not run");
        continue;
      }
      const auto run = measure_within(
          limit, query, std::format("{} SET itemsets.algorithm = {};", one_thread, all_algorithms[index]));
      row.emplace_back(run ? milliseconds(run->seconds) : "over " + milliseconds(limit));
      if (!run) {
        ++timeouts[index];
        continue;
      }
      require_same(run->answer, answer.value_or(run->answer), all_algorithms[index]);
      answer = run->answer;
      panel.series[index].points.emplace_back(value, run->seconds * 1000);
    }
    table.add(row);
  }
  return panel;
}

}  // namespace

void repeat_paper_experiments() {
  using Values = std::vector<int>;
  const std::vector<Experiment> experiments{
      {"paper_k", "k", full_or_trial(Values{100, 300, 500, 700, 900}, Values{2, 5}),
       [](int value, Workload&, int& k) { k = value; }},
      {"paper_window", "batches in the window", full_or_trial(Values{2, 3, 4, 5, 6}, Values{2, 3}),
       [](int value, Workload& workload, int&) { workload.window_size = value; }},
      {"paper_data", "percent of the data", full_or_trial(Values{20, 40, 60, 80, 100}, Values{10, 20}),
       [](int value, Workload& workload, int&) {
         workload.batch_baskets = workload.batch_baskets * value / 100;
       }},
  };
  const std::vector<Workload> workloads = load_standard_workloads();
  for (const Experiment& experiment : experiments) {
    Table table(experiment.name, "The published searches beside the engine, by " + experiment.variable,
                {"workload", experiment.variable, "auto ms", "vert_ds ms", "vert_naive ms"});
    std::vector<Panel> panels;
    panels.reserve(workloads.size());
    for (const Workload& workload : workloads) panels.push_back(vary(experiment, workload, table));
    table.publish(
        "Every window from stored batches, on one thread; k = 500 unless it varies. Less data makes the "
        "batches smaller, not fewer. A search that ran out of time twice is not tried again.");
    draw_chart(experiment.name, {experiment.variable, "milliseconds", "y"}, panels);
  }
}

}  // namespace itemsets::bench
