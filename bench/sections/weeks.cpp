// The seven-day windows of Online Retail.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/process.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

// The baseline knows neither dates nor decimals: it gets a file for each week, with the items numbered in
// the order of their names and the utilities in thousandths.
std::vector<std::filesystem::path> write_weeks() {
  const client::Result weeks = database().execute(R"(
      SELECT string_agg(text, '') OVER (ORDER BY batch RANGE '6 days' PRECEDING)
      FROM (SELECT batch, itemsets.collect(basket, number, utility * 1000) AS baskets
            FROM (SELECT *, dense_rank() OVER (ORDER BY item COLLATE "C") AS number
                  FROM online_retail WHERE batch IN (SELECT batch FROM days)) lines
            GROUP BY batch) days,
           LATERAL (SELECT string_agg(line || E'\n', '') AS text FROM itemsets.to_spmf(baskets) line) written)");
  std::vector<std::filesystem::path> files;
  files.reserve(weeks.rows());
  for (int week = 0; week < weeks.rows(); ++week) {
    files.push_back(write_file(scratch_file(std::format("week{}", week)), weeks.text(week)));
  }
  return files;
}

struct WeeklyQuestion {
  std::string name;
  std::string answer;
  std::string arguments;
  std::vector<std::string> baseline_arguments;
};

}  // namespace

void mine_weeks() {
  load({"online_retail", "online_retail_weeks_expected", "online_retail_weeks_bundles_expected"});
  store("days", std::format("SELECT batch, itemsets.collect(basket, item, utility) AS baskets "
                            "FROM online_retail GROUP BY 1 ORDER BY 1 LIMIT {}",
                            full_or_trial("ALL", "8")));
  const std::vector<std::filesystem::path> files = write_weeks();

  Table table("weeks", std::format("The {} weeks of Online Retail, from stored days, k = 10", files.size()),
              {"question", "baseline ms", "1 thread ms", "times the baseline", "2 threads ms", "peak MB"});
  const std::vector<WeeklyQuestion> questions{{"any itemset", "online_retail_weeks", "10", {"10", "0", "1"}},
                                              {"2 to 4 items, support 5",
                                               "online_retail_weeks_bundles",
                                               "10, min_size => 2, max_size => 4, min_support => 5",
                                               {"10", "0", "1", "5", "2", "4"}}};
  for (const WeeklyQuestion& question : questions) {
    const std::string expected = digest_of(std::format(
        "SELECT * FROM {}_expected WHERE period::date IN (SELECT batch FROM days)", question.answer));
    double baseline = 0;
    database().execute("CREATE TEMP TABLE weekly_answer OF answer_row");
    for (const std::filesystem::path& file : files) {
      const BaselineRun run = run_baseline(file, question.baseline_arguments);
      baseline += run.seconds;
      database().copy_in("COPY weekly_answer FROM STDIN", run.rows);
    }
    require_same(digest_of("SELECT rank, utility / 1000 AS utility, support FROM weekly_answer"), expected,
                 "the baseline");
    database().execute("DROP TABLE weekly_answer");

    const std::string query = digest(std::format(R"(
        SELECT top.* FROM (SELECT itemsets.collect(baskets) OVER (ORDER BY batch RANGE '6 days' PRECEDING) AS week
                           FROM days) weeks, itemsets.top_k(week, {}) top)",
                                                 question.arguments));
    const Measurement one = measure(query, one_thread);
    const Measurement two = measure(query, two_threads);
    require_same(one.answer, expected, "one thread");
    require_same(two.answer, expected, "two threads");
    table.add({question.name, milliseconds(baseline), milliseconds(one.seconds),
               at_least(3, baseline / one.seconds), milliseconds(two.seconds), figure(two.peak_megabytes)});
  }
  table.publish(
      "The baseline has no windows of dates. Its time is the sum of mining one file a week, so it does not "
      "start from the answer of the week before.");
}

}  // namespace itemsets::bench
