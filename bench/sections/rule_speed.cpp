// frequent, rules, partners and recommend, from stored values.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/process.hpp"
#include "bench/support/report.hpp"
#include "bench/support/sales.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

struct Race {
  std::string job;
  std::string query;
  std::string answer;
  std::string peer;
  const char* setting;
  std::vector<std::string> peer_arguments;
  double target;
};

std::string summed_up(const std::string& summary, const std::string& function, const std::string& arguments) {
  return std::format("SELECT {} FROM ({}) rows", summary, call(function, stored_value, arguments));
}

// A trial has other sales, with other answers.
void require_listed(const std::string& found, const std::string& listed, const std::string& what) {
  if (!is_trial()) require_same(found, listed, what);
}

double peer_seconds(const Race& race, const std::string& file) {
  if (setting(race.setting).empty()) return converted_retail_seconds(race.peer);
  std::vector<std::string> command{setting(race.setting), file};
  command.append_range(race.peer_arguments);
  return median_of_runs([&] {
    const std::string output = run_program(command).output;
    require_listed(std::format("{:.0f}", number_after("answer", output)), race.answer, race.peer);
    return number_after("seconds", output);
  });
}

void time_beside_peers() {
  load({retail_sales.data_set});
  store_value(retail_sales.lines());
  const std::string file =
      write_file(scratch_file("baskets"),
                 database()
                     .execute(std::format(R"(SELECT string_agg(line, E'\n' ORDER BY basket) || E'\n'
              FROM (SELECT basket, string_agg(item::text, ' ' ORDER BY item) AS line FROM ({}) lines GROUP BY 1) baskets)",
                                          retail_sales.lines()))
                     .text());
  const std::string confident = "min_confidence => 0.5, max_size => NULL";
  const std::vector<Race> races{
      {"all rules",
       summed_up("count(*)", "rules", "NULL, 10, redundant => true, " + confident),
       "241246",
       "fpgrowth",
       "FPGROWTH",
       {"10", "0.5"},
       2},
      {"the top 1,000 rules",
       summed_up("min(support)", "rules",
                 "1000, 1, rank_by => 'support', per_consequent => NULL, redundant => true, " + confident),
       "261",
       "FTARM",
       "FTARM",
       {"1000", "0.5"},
       20},
      {"the top 10 partners",
       summed_up("sum(support)", "partners", "10, rank_by => 'support'"),
       "2083948",
       "sparse_dot_topn",
       "SPARSE_DOT_TOPN",
       {"10"},
       1}};
  Table table(
      "rule_peers", "Rules and partners of retail, beside the fastest peers",
      {"job", "peer", "peer ms", "1 thread ms", "times as fast", "2 threads ms", "times as fast", "peak MB"});
  for (const Race& race : races) {
    const double theirs = peer_seconds(race, file);
    const Measurement one = measure(race.query, one_thread);
    const Measurement two = measure(race.query, two_threads);
    require_listed(one.answer, race.answer, race.job);
    require_same(two.answer, one.answer, "two threads");
    table.add({race.job, race.peer + (setting(race.setting).empty() ? ", converted" : ""),
               milliseconds(theirs), milliseconds(one.seconds), at_least(race.target, theirs / one.seconds),
               milliseconds(two.seconds), figure(theirs / two.seconds), figure(two.peak_megabytes)});
  }
  require_listed(database().execute(summed_up("count(*)", "rules", "NULL, 10, " + confident)).text(),
                 "113679", "rules that are not redundant");
  require_listed(database().execute(summed_up("count(*) / 2", "partners", "NULL")).text(), "3586797",
                 "all pairs");
  table.publish(
      "Rules have a confidence of 0.5, and all rules a support of 10. Our times include decoding the stored "
      "value, "
      "the utilities, and making every row. A peer has one thread, starts from baskets in memory, and makes "
      "no rows. "
      "A converted time is another machine's, scaled by the baseline's.");
}

void time_default_calls() {
  Table table("rule_defaults", "Default arguments, on one thread", {"data", "call", "ms", "peak MB"});
  for (const Sales& sales : {year_of_sales, chain_sales}) {
    load({sales.data_set});
    const std::string value = store_value(sales.lines());
    store("carts", std::format("SELECT (array_agg(item::text ORDER BY item))[:5] AS cart FROM ({}) lines "
                               "GROUP BY basket ORDER BY basket LIMIT 3000",
                               sales.lines()));
    const std::vector<std::pair<std::string, std::string>> calls{
        {"frequent", call("frequent", value)},
        {"rules", call("rules", value)},
        {"partners", call("partners", value)},
        {"recommend", call("recommend", value, "(TABLE carts LIMIT 1)")},
        {"recommend, 3,000 carts", std::format("SELECT * FROM carts, itemsets.recommend({}, cart)", value)}};
    for (const auto& [name, rows] : calls) {
      const Measurement one = measure(std::format("SELECT count(*) FROM ({}) rows", rows), one_thread);
      table.add(
          {sales.name, name,
           sales.name == year_of_sales.name ? at_most(2000, one.seconds * 1000) : milliseconds(one.seconds),
           figure(one.peak_megabytes)});
    }
  }
  table.publish("From stored values, within the default itemsets.max_memory.");
}

}  // namespace

void time_rules_and_partners() {
  time_beside_peers();
  time_default_calls();
}

}  // namespace itemsets::bench
