// Unusual questions and data, which should cost about what their neighbours do, and cancelling.
#include <algorithm>
#include <chrono>
#include <format>
#include <thread>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

struct Variation {
  std::string name;
  std::string arguments;  // of top_k; {} is a rare item
  std::string lines;      // a query over the table `usual`
};

std::vector<Variation> variations() {
  const std::string usual = "TABLE usual";
  const int extra_items = full_or_trial(1'000'000, 1000);
  return {
      {"k = 500", "500", usual},
      {"k = 1", "1", usual},
      {"k = 100,000", full_or_trial("100000", "1000"), usual},
      {"min_size 6", "500, min_size => 6", usual},
      {"closed", "500, closed => true", usual},
      {"containing a rare item", "500, containing => ARRAY['{}']", usual},
      {"70% of lines negative", "500",
       "SELECT basket, item, CASE WHEN abs(hashtext(basket || item) % 10) < 7 THEN -utility ELSE utility END "
       "FROM usual"},
      {"all utilities equal", "500", "SELECT basket, item, 1 FROM usual"},
      {"five wholesale orders", "500",
       "TABLE usual UNION ALL SELECT 'wholesale' || n, item, 100 * avg(abs(utility))::int + n "
       "FROM usual, generate_series(1, 5) n WHERE hashtext(item || n) % 3 = 0 GROUP BY n, item"},
      {"a million more items", "500",
       std::format("TABLE usual UNION ALL SELECT 'other' || n / 4, 'other' || n, 1 + n % 10 "
                   "FROM generate_series(1, {}) n",
                   extra_items)},
  };
}

// Nothing else can mine all of these in time, so the best itemset is priced again by a join.
void check_best_itemset(const std::string& top_k, const std::string& lines) {
  const client::Result result = database().execute(std::format(R"(
      WITH best AS MATERIALIZED ({} WHERE rank = 1)
      SELECT (SELECT (trim_scale(utility), support) FROM best), (trim_scale(sum(utility)), count(*))
      FROM (SELECT sum(lines.utility) AS utility FROM ({}) lines
            WHERE item IN (SELECT unnest(items) FROM best)
            GROUP BY basket HAVING count(DISTINCT item) = (SELECT cardinality(items) FROM best)) baskets)",
                                                               top_k, lines));
  require_same(result.text(0, 0), result.text(0, 1), "the best itemset of " + top_k);
}

// Short enough that the section ends in two minutes, even if many cases take this long.
double seconds_allowed() { return time_limit("3"); }

// Of top_k on the stored value, which holds those lines. Nothing if it takes longer than is allowed.
std::optional<double> top_k_seconds(const std::string& arguments, const std::string& lines) {
  const std::string top_k = call("top_k", stored_value, arguments);
  const auto ours = measure_within(seconds_allowed(), digest(top_k), one_thread);
  if (!ours) return std::nullopt;
  check_best_itemset(top_k, lines);
  return ours->seconds;
}

Cell time_variation(const Variation& variation, const std::string& rare_item, std::string& stored_lines) {
  const std::string lines = std::format("SELECT * FROM ({}) varied (basket, item, utility)", variation.lines);
  if (lines != stored_lines) store_value(lines);
  stored_lines = lines;
  try {
    const auto seconds =
        top_k_seconds(std::vformat(variation.arguments, std::make_format_args(rare_item)), lines);
    return seconds ? milliseconds(*seconds) : missed("over " + milliseconds(seconds_allowed()));
  } catch (const client::SqlError& error) {
    if (!error.sqlstate().starts_with("53") && !error.sqlstate().starts_with("54")) throw;
    return missed("refused");
  }
}

// `sales` is a query of (position, basket, item, utility).
std::vector<Cell> ordinary_questions(const std::string& name, const std::string& sales) {
  constexpr double most_times_plain = 20;
  const auto stored_with = [&](const std::string& utility) {
    std::string lines =
        std::format("SELECT basket, item::text, {} AS utility FROM ({}) sales", utility, sales);
    store_value(lines);
    return lines;
  };
  const std::string by_revenue = stored_with("utility");
  const double plain = top_k_seconds("100", by_revenue).value();
  std::vector<Cell> row{name, milliseconds(plain)};
  const auto add = [&](const std::string& arguments, const std::string& lines) {
    const auto seconds = top_k_seconds(arguments, lines);
    row.push_back(seconds ? at_most(most_times_plain, *seconds / plain)
                          : missed("over " + figure(seconds_allowed() / plain)));
  };
  add("100, closed => true", by_revenue);
  add("100", stored_with("1"));
  add("100", stored_with("utility * (1 - position % 2 * 2)"));
  return row;
}

void time_ordinary_questions() {
  using Names = std::vector<std::string>;
  Table table("questions", "Ordinary questions, in times the plain top 100 by revenue",
              {"data", "plain ms", "closed", "by count", "half negated"});
  for (const std::string& data_set : full_or_trial(
           Names{"retail", "fruithut", "ipl_deliveries_577", "mushroom", "chess", "connect"}, Names{})) {
    load({data_set});
    table.add(ordinary_questions(data_set, std::format("TABLE {}_in_order", data_set)));
  }
  load({"online_retail"});
  for (const int days : full_or_trial(std::vector{14, 30, 90, 365}, std::vector{1})) {
    store("first_days", std::format(R"(
        SELECT position, basket, item, utility FROM online_retail JOIN invoices USING (basket)
        WHERE batch < (SELECT min(batch) + {} FROM online_retail))",
                                    days));
    table.add(ordinary_questions(std::format("online_retail, {} days", days), "TABLE first_days"));
  }
  table.publish(
      "top_k of one stored value, on one thread. Every other basket is negated in the last column.");
}

// The longest wait for the error, over cancels sent at several moments; nothing if the query always ends
// first.
std::optional<double> worst_cancel_seconds(const std::string& query, const std::string& settings) {
  std::optional<double> worst;
  client::Connection session;
  session.execute("LOAD 'pg_itemsets'; SET itemsets.max_memory = '8GB';" + settings);
  for (const int delay : {10, 30, 100, 300}) {
    session.start(query);
    std::this_thread::sleep_for(std::chrono::milliseconds(delay));
    bool cancelled = false;
    const double seconds = seconds_of([&] {
      session.cancel();
      try {
        session.finish();
      } catch (const client::SqlError& error) {
        if (!was_cancelled(error)) throw;
        cancelled = true;
      }
    });
    if (!cancelled) break;
    worst = std::max(worst.value_or(0), seconds);
  }
  return worst;
}

}  // namespace

void look_for_cliffs() {
  const std::vector<std::pair<std::string, int>> windows{{"retail", full_or_trial(30'000, 500)},
                                                         {"mushroom", full_or_trial(8124, 200)},
                                                         {"online_retail", full_or_trial(5000, 100)}};
  const std::vector<Variation> all = variations();
  std::vector<Cell> columns{"variation"};
  std::vector<std::vector<Cell>> rows;
  rows.reserve(all.size());
  for (const Variation& variation : all) rows.push_back({variation.name});

  for (const auto& [data_set, baskets] : windows) {
    load({data_set});
    columns.emplace_back(std::format("{}, {} baskets", data_set, baskets));
    store("usual", std::format("SELECT basket::text, item::text, utility FROM ({}) lines",
                               lines_between(data_set, 1, baskets)));
    const std::string rare_item =
        database()
            .execute(
                "SELECT item FROM usual WHERE utility > 0 GROUP BY item ORDER BY abs(count(*) - 5), item")
            .text();
    std::string stored_lines;
    for (std::size_t row = 0; row < all.size(); ++row) {
      rows[row].push_back(time_variation(all[row], rare_item, stored_lines));
    }
  }

  Table table("cliffs", "Unusual questions and data, milliseconds on one thread", columns);
  for (const std::vector<Cell>& row : rows) table.add(row);
  table.publish("top_k of one stored value. Each row differs from the first in one thing.");
  time_ordinary_questions();
}

void cancel_calls() {
  const std::string large = full_or_trial("chain", "retail");
  load({"chess", "online_retail", large});
  const auto stored = [](const std::string& data_set) {
    return std::format(
        "(TABLE {})",
        store(data_set + "_value", "SELECT itemsets.collect(basket, item, utility) FROM " + data_set));
  };
  const std::string dense = stored("chess");
  const std::string year = stored("online_retail");
  const std::string sparse = stored(large);
  const std::string endless_top_k = call("top_k", dense, "50000000");

  Table table("cancel", "From a cancel to its error", {"call", "worst ms"});
  const auto add = [&](const std::string& name, const std::string& query, const std::string& settings) {
    const auto worst =
        worst_cancel_seconds(std::format("SELECT count(rows) FROM ({}) rows", query), settings);
    table.add({name, worst ? at_most(100, *worst * 1000) : "ends first"});
  };
  add("top_k, a long search", endless_top_k, one_thread);
  add("top_k, a long search on two threads", endless_top_k, two_threads);
  add("top_k, a large value", call("top_k", sparse, "10000"), two_threads);
  add("top_k, vert_ds", endless_top_k, "SET itemsets.algorithm = vert_ds");
  add("top_k, vert_naive", endless_top_k, "SET itemsets.algorithm = vert_naive");
  add("collect", "SELECT itemsets.collect(basket, item, utility) FROM " + large, one_thread);
  add("lines", call("lines", sparse), "");
  add("closed", call("closed", year, "50000000"), two_threads);
  add("bundles, a long search", call("bundles", year, "NULL, min_support => 2"), two_threads);
  add("bundles, a large value", call("bundles", sparse), two_threads);
  add("compare, a long search",
      call("compare", dense, "itemsets.scale(" + dense + ", 2), 50000000, max_size => NULL"), two_threads);
  add("compare, a large value", call("compare", sparse, sparse), two_threads);
  add("measure", call("measure", sparse, "'{1,2}'"), "");
  add("frequent, a long search", call("frequent", dense, "50000000"), two_threads);
  add("rules, a long search", call("rules", year, "rank_by => 'confidence', max_size => NULL"), two_threads);
  add("rules, a long answer", call("rules", year, "NULL"), two_threads);
  add("rules, a large value", call("rules", sparse), two_threads);
  add("partners", call("partners", sparse), two_threads);
  add("recommend", call("recommend", sparse, "'{1,2}'"), two_threads);
  const std::string batches =
      "'TABLE " +
      store("cancelled_batches",
            "SELECT itemsets.collect(basket, item, utility) FROM " + large + " GROUP BY basket / 20000") +
      "'";
  for (const char* function : {"top_k_over", "bundles_over", "partners_over"})
    add(function, call(function, batches), "SET itemsets.max_memory = '64MB'");
  add("support_stats", call("support_stats", year), two_threads);
  add("compress", call("compress", sparse), two_threads);
  table.publish("Each call is cancelled 10, 30, 100 and 300 ms after it starts.");
}

}  // namespace itemsets::bench
