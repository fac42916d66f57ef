// What a small slide costs, beside starting afresh.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

struct SlideCost {
  double afresh;  // from one merged value
  double from_batches;
  double slide;
};

// `summary` is an aggregate over the rows of `function`, by which two answers are compared.
SlideCost slide_cost(const Workload& workload, const std::string& batches, const std::string& function,
                     const std::string& arguments, const std::string& summary) {
  const int last = workload.window_count();
  const auto measure_value = [&](const std::string& value) {
    return measure(std::format("SELECT {} FROM ({}) answer", summary, call(function, value, arguments)),
                   one_thread);
  };
  std::vector<Measurement> afresh;
  double from_batches = 0;
  for (const int period : {1, last}) {
    afresh.push_back(measure_value(store_value(workload.lines_of_window(period))));
    const std::string own = std::format("SELECT * FROM ({}) stored WHERE batch >= {} AND batch < {}", batches,
                                        period, period + workload.window_size);
    const Measurement unmerged = measure_value(store_value(own, "baskets ORDER BY batch"));
    require_same(unmerged.answer, afresh.back().answer, workload.name + ", from its batches");
    from_batches += unmerged.seconds / 2;
  }
  const auto windows_until = [&](int period) {
    const std::string some =
        std::format("SELECT * FROM ({}) stored WHERE batch < {}", batches, period + workload.window_size);
    return measure(
        std::format("SELECT {} FILTER (WHERE period = {}) FROM ({}) windows, LATERAL ({}) answer", summary,
                    period, windows_of(some, workload.window_size), call(function, "baskets", arguments)),
        one_thread);
  };
  const Measurement first = windows_until(1);
  const Measurement all = windows_until(last);
  require_same(first.answer, afresh[0].answer, workload.name + ", the first window");
  require_same(all.answer, afresh[1].answer, workload.name + ", the last window");
  return {(afresh[0].seconds + afresh[1].seconds) / 2, from_batches,
          (all.seconds - first.seconds) / (last - 1)};
}

constexpr const char* slide_method =
    "One thread. A slide is the time of a query over all windows, less that of the first alone, over the "
    "number of slides. Afresh is the mean of the first and the last window, with nothing kept: from a value "
    "that holds the same batches, and from one collected from all their lines at once.";

}  // namespace

void slide_top_k() {
  Table table("slides", "top_k as a window slides by 1%",
              {"data", "baskets", "k", "slide ms", "afresh from the batches ms", "ratio",
               "afresh from one batch ms", "ratio"});
  for (const Workload& workload : load_one_percent_workloads()) {
    const std::string batches = workload.store_batches();
    for (const int k : k_values()) {
      const SlideCost cost = slide_cost(workload, batches, "top_k", std::to_string(k),
                                        "array_agg((rank, items, utility, support))");
      table.add({workload.name, workload.batch_baskets * workload.window_size, k, milliseconds(cost.slide),
                 milliseconds(cost.from_batches), at_most(0.1, cost.slide / cost.from_batches),
                 milliseconds(cost.afresh), at_most(0.1, cost.slide / cost.afresh)});
    }
  }
  table.publish(slide_method);
}

void slide_support_stats() {
  const int baskets = full_or_trial(5000, 200);
  const Workload workload{"retail", 1, baskets, baskets + full_or_trial(1000, 10)};
  load({workload.name});
  const SlideCost cost = slide_cost(workload, workload.store_batches(), "support_stats", "",
                                    "array_agg((closed_itemsets, mean_support::float4, events_high, exact))");
  Table table("maintenance", "support_stats as a window slides by one basket",
              {"data", "baskets", "slide ms", "afresh from the batches ms", "afresh from one batch ms",
               "ratio to that"});
  table.add({workload.name, baskets, milliseconds(cost.slide), milliseconds(cost.from_batches),
             milliseconds(cost.afresh), at_most(0.05, cost.slide / cost.afresh)});
  table.publish(slide_method);
}

}  // namespace itemsets::bench
