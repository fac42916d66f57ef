#include "bench/support/workloads.hpp"

#include <format>

#include "bench/support/database.hpp"
#include "bench/support/settings.hpp"

namespace itemsets::bench {

std::string Workload::lines_of_window(int period) const {
  return lines_between(name, (period - 1) * batch_baskets + 1, (period - 1 + window_size) * batch_baskets);
}

std::string Workload::collect_batches() const {
  return std::format(
      "SELECT batch, itemsets.collect(basket, item, utility) AS baskets FROM {} WHERE batch <= {} GROUP BY 1",
      name, batch_count);
}

std::string Workload::store_batches() const {
  return "TABLE " + store("batches", std::format(R"(
      SELECT (position - 1) / {} + 1 AS batch, itemsets.collect(basket, item, utility) AS baskets
      FROM {}_in_order WHERE position <= {} GROUP BY 1 ORDER BY 1)",
                                                 batch_baskets, name, basket_count()));
}

std::string Workload::top_k_of_windows(const std::string& batches, int k) const {
  return std::format(
      "SELECT period, rank, utility, support, items FROM ({}) windows, itemsets.top_k(baskets, {})",
      windows_of(batches, window_size), k);
}

Workload load_workload(const std::string& name) {
  load({name});
  const client::Result cut = database().execute(
      std::format("SELECT batch_baskets, window_size, (SELECT max(basket) FROM {0}) / batch_baskets "
                  "FROM workloads WHERE name = '{0}'",
                  name));
  const auto field = [&](int column) { return static_cast<int>(cut.integer(0, column)); };
  return {name, field(0), field(1), field(2)};
}

std::vector<Workload> load_standard_workloads() {
  std::istringstream names(
      setting("WORKLOADS", full_or_trial("mushroom chess retail connect chain", "mushroom")));
  std::vector<Workload> workloads;
  for (std::string name; names >> name;) workloads.push_back(load_workload(name));
  return workloads;
}

std::vector<Workload> load_one_percent_workloads() {
  using Workloads = std::vector<Workload>;
  Workloads workloads = full_or_trial(
      Workloads{{"retail", 300, 100, 200}, {"chain", 5000, 100, 200}, {"online_retail", 129, 100, 200}},
      Workloads{{"retail", 10, 100, 105}, {"online_retail", 3, 100, 105}});
  for (const Workload& workload : workloads) load({workload.name});
  return workloads;
}

std::string windows_of(const std::string& batches, int window_size) {
  return std::format(R"(
      SELECT batch - {1} AS period, baskets
      FROM (SELECT batch, itemsets.collect(baskets) OVER (ORDER BY batch ROWS {1} PRECEDING) AS baskets
            FROM ({0}) batches) sliding
      WHERE batch > {1})",
                     batches, window_size - 1);
}

std::string lines_between(const std::string& data_set, int first, int last) {
  return std::format("SELECT basket, item, utility FROM {}_in_order WHERE position BETWEEN {} AND {}",
                     data_set, first, last);
}

std::string store_value(const std::string& lines, const std::string& arguments) {
  store("value", std::format("SELECT itemsets.collect({}) AS baskets FROM ({}) lines", arguments, lines));
  return stored_value;
}

std::string call(const std::string& function, const std::string& value, const std::string& arguments) {
  return std::format("SELECT * FROM itemsets.{}({}{}{})", function, value, arguments.empty() ? "" : ", ",
                     arguments);
}

}  // namespace itemsets::bench
