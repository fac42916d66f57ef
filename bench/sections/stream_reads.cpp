// What it costs to read and to refresh a stream.
#include <format>
#include <numeric>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/shop.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

std::string manual_stream(const std::string& window_size, int k) {
  return std::format("refresh => 'manual', keep_history => 1, window_size => {}, k => {}", window_size, k);
}

double mean_read_seconds(const std::string& query) {
  const int reads = full_or_trial(100, 2);
  return median_of_runs([&] {
           return seconds_of([&] {
             for (int read = 0; read < reads; ++read) database().execute(query);
           });
         }) /
         reads;
}

// A query of (batch, basket, item, utility), for a range of a workload's batches.
std::string batches_between(const Workload& workload, int first, int last) {
  return std::format(
      "SELECT (position - 1) / {0} + 1 AS batch, basket, item, utility FROM {1}_in_order "
      "WHERE position > {2} * {0} AND position <= {3} * {0} ORDER BY position",
      workload.batch_baskets, workload.name, first - 1, last);
}

// Adds the workload's batches after its first window, one by one for as long as `budget` seconds last.
// Returns the time of each refresh.
std::vector<double> refresh_batch_by_batch(const Shop& shop, const Workload& workload, int k, double budget) {
  std::vector<double> seconds;
  int batch = workload.window_size;
  while (batch < workload.batch_count && budget > 0) {
    shop.insert(std::format("SELECT * FROM later_batches WHERE batch = {}", ++batch));
    seconds.push_back(shop.refresh());
    budget -= seconds.back();
  }
  require_same(digest_of(shop.top_k()),
               digest_of(shop.top_k_from_scratch(k, std::format("batch > {}", batch - workload.window_size))),
               "the stream's answer");
  return seconds;
}

void store_later_batches(const Workload& workload) {
  store("later_batches", batches_between(workload, workload.window_size + 1, workload.batch_count));
  database().execute("CREATE INDEX ON later_batches (batch)");
}

}  // namespace

void read_a_stream() {
  load({"online_retail"});
  Shop shop("sales",
            std::format("SELECT batch, basket, item, utility FROM online_retail ORDER BY line LIMIT {}",
                        full_or_trial(500'000, 2000)));
  Table stored_reads("stored_reads", "Reading a stream's stored answer",
                     {"k", "plain table ms", "view ms", "ratio"});
  Table fresh_reads(
      "fresh_reads", "Reading after one sale, on a window of 500,000 lines of Online Retail",
      {"k", "from scratch ms", "first read ms", "first / scratch", "later read ms", "later / scratch"});
  int sales = 0;
  const auto read_after_a_sale = [&](client::Connection& session) {
    shop.insert(
        std::format("SELECT (SELECT max(batch) FROM sales), 'new{}', item, 10 "
                    "FROM unnest('{{22423,85099B,85123A,22697,22699}}'::text[]) item",
                    ++sales));
    return seconds_of([&] { session.execute(shop.top_k()); });
  };
  for (const int k : k_values()) {
    shop.follow("batch_interval => '1 day', " + manual_stream("366", k));
    const double plain = mean_read_seconds("SELECT * FROM " + store("same_rows", shop.top_k()));
    const double stored = mean_read_seconds(shop.top_k());
    stored_reads.add({k, milliseconds(plain), milliseconds(stored), at_most(2, stored / plain)});

    std::optional<client::Connection> session;
    const double first = median_of_runs([&] { return read_after_a_sale(session.emplace()); });
    const double later = median_of_runs([&] { return read_after_a_sale(*session); });
    const Measurement scratch = measure(digest(shop.top_k_from_scratch(k)));
    require_same(session->execute(digest(shop.top_k())).text(), scratch.answer, "a read after a sale");
    fresh_reads.add({k, milliseconds(scratch.seconds), milliseconds(first),
                     at_most(0.2, first / scratch.seconds), milliseconds(later),
                     at_most(0.2, later / scratch.seconds)});
  }
  stored_reads.publish("The plain table holds the view's rows.");
  fresh_reads.publish(
      "Each read follows a new sale, and nothing refreshes the stream. A first read is in a new session.");
}

void refresh_a_stream() {
  Table table("refresh", "A refresh that changes 1% of the window",
              {"data", "k", "afresh from lines ms", "afresh from a value ms", "top-k view alone ms",
               "alone / from lines", "all views, rebuild ms", "all views ms", "all views / rebuild"});
  for (const Workload& workload : load_one_percent_workloads()) {
    store_later_batches(workload);
    Shop shop("sales", batches_between(workload, 1, workload.window_size));
    const std::string value = store_value(workload.lines_of_window(1));
    for (const int k : k_values()) {
      const auto rewind = [&] {
        database().execute(std::format("DELETE FROM sales WHERE batch > {}", workload.window_size));
        database().execute("VACUUM sales");
      };
      const auto mean_refresh = [&](double budget) {
        const std::vector<double> seconds = refresh_batch_by_batch(shop, workload, k, budget);
        return std::accumulate(seconds.begin(), seconds.end(), 0.0) / static_cast<double>(seconds.size());
      };
      rewind();
      const double from_lines = measure(digest(shop.top_k_from_scratch(k))).seconds;
      const double from_value = measure(digest(call("top_k", value, std::to_string(k)))).seconds;
      shop.follow(manual_stream(std::to_string(workload.window_size), k));
      const double all_views = mean_refresh(time_limit("3"));
      // This session remembers the window.
      const double rebuilt = shop.rebuild_in_new_session();
      rewind();
      shop.keep_only_top_k();
      shop.refresh();
      const double alone = mean_refresh(time_limit("5"));
      table.add({workload.name, k, milliseconds(from_lines), milliseconds(from_value), milliseconds(alone),
                 at_most(0.1, alone / from_lines), milliseconds(rebuilt), milliseconds(all_views),
                 at_most(0.1, all_views / rebuilt)});
    }
  }
  table.publish(
      "The mean of 100 refreshes, or of those that fit the time limit. Afresh is top_k alone. All views "
      "include the statistics and events of the whole window, and a rebuild computes them from the lines.");
}

void refresh_over_history() {
  const Workload workload{"retail", full_or_trial(1000, 20), 7, full_or_trial(32, 10)};
  const int older_lines = full_or_trial(20'000'000, 20'000);
  load({workload.name});
  store_later_batches(workload);
  const auto refresh_seconds = [&](int older) {
    constexpr int kK = 100;
    Shop shop(
        "sales",
        std::format("SELECT (line - {0}) / 10000 - 1 AS batch, (line - {0}) / 10 - 1 AS basket, "
                    "line % 16000 AS item, 1 AS utility FROM (SELECT generate_series(1, {0})) lines (line) "
                    "UNION ALL ({1})",
                    older, batches_between(workload, 1, workload.window_size)));
    database().execute("CHECKPOINT");
    shop.follow(manual_stream(std::to_string(workload.window_size), kK));
    return median(refresh_batch_by_batch(shop, workload, kK, time_limit("10")));
  };
  const double without = refresh_seconds(0);
  const double with = refresh_seconds(older_lines);
  database().execute("DROP TABLE sales");

  Table table("history", "A refresh and the table's history", {"older lines", "refresh ms", "ratio"});
  table.add({0, milliseconds(without), "1"});
  table.add({older_lines, milliseconds(with), at_most(1.2, with / without)});
  table.publish("The median, as batches of retail enter a window of seven. Both suggested indexes exist.");
}

}  // namespace itemsets::bench
