// Every function and every view of a stream, beside the plain SQL that it replaces.
#include <format>
#include <ranges>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/process.hpp"
#include "bench/support/report.hpp"
#include "bench/support/sales.hpp"
#include "bench/support/shop.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

constexpr int loaded_batches = 20;
constexpr const char* bare_scan = "SELECT count(*), sum(utility) FROM sales";

struct Job {
  std::string name;
  std::string ours;
  std::string plain = {};  // gives the same first field; where there is none, the bare scan stands in
};

// As a shop has them: items are texts, and utilities have cents. A basket has one line for each of its items,
// which the plain SQL relies on.
std::string shop_lines(const Sales& sales) {
  return std::format(
      "SELECT (basket - 1) * {} / {} + 1 AS batch, basket, 'sku-' || item AS item, "
      "(sum(utility) / 100.0)::numeric(12, 2) AS utility FROM ({}) lines "
      "GROUP BY basket, lines.item ORDER BY basket",
      loaded_batches, full_or_trial(sales.baskets, 1000), sales.lines());
}

void store_values() {
  store("batches", "SELECT batch, itemsets.collect(basket, item, utility) AS baskets FROM sales GROUP BY 1");
  store_value("TABLE batches", "baskets ORDER BY batch");
  store("last_batch", std::format("SELECT baskets FROM batches WHERE batch = {}", loaded_batches));
  store("compressed", "SELECT itemsets.compress(baskets) FROM value");
  store("value_text", "SELECT baskets::text FROM value");
  store("value_bytes", "SELECT itemsets.baskets_send(baskets) AS bytes FROM value");
  store("value_spmf", "SELECT string_agg(line, E'\\n') FROM itemsets.to_spmf((TABLE value)) line");
  store("pair", "SELECT items FROM itemsets.frequent((TABLE value), 1, 2, 2)");
}

std::string count_of(const std::string& function, const std::string& arguments = "") {
  return std::format("SELECT count(*) FROM ({}) rows", call(function, stored_value, arguments));
}

std::string size_of(const std::string& value) { return std::format("SELECT pg_column_size({})", value); }

// Copies a table out to a file and back in, and leaves it as it was.
std::string binary_round_trip(const std::string& table) {
  return std::format(
      "COPY {0} TO '{1}' (FORMAT binary); BEGIN; COPY {0} FROM '{1}' (FORMAT binary); ROLLBACK; SELECT 1",
      table, scratch_file(table).string());
}

std::vector<Job> value_jobs() {
  const std::string holders =
      "(SELECT basket, sum(utility) AS utility FROM sales WHERE item = ANY ((TABLE pair)::text[]) "
      "GROUP BY 1 HAVING count(DISTINCT item) = 2) holders";
  const std::string utility_of_pair = "SELECT trim_scale(sum(utility)) FROM " + holders;
  const auto utility_from = [](const std::string& function) {
    return std::format("SELECT trim_scale(sum(utility)) FROM ({}) rows",
                       call(function, stored_value, "(TABLE pair)"));
  };
  return {{"collect, of lines", size_of("itemsets.collect(basket, item, utility)") + " FROM sales"},
          {"collect, of values", size_of("itemsets.collect(baskets)") + " FROM batches"},
          {"lines", "SELECT trim_scale(sum(utility)) FROM itemsets.lines((TABLE value))",
           "SELECT trim_scale(sum(utility)) FROM sales"},
          {"describe",
           "SELECT (basket_count, item_count, trim_scale(utility)) FROM itemsets.describe((TABLE value))",
           "SELECT (count(DISTINCT basket), count(DISTINCT item), trim_scale(sum(utility))) FROM sales"},
          {"inspect", utility_from("inspect"), utility_of_pair},
          {"baskets_with", utility_from("baskets_with"), utility_of_pair},
          {"measure", utility_from("measure"), utility_of_pair},
          {"scale", size_of("itemsets.scale((TABLE value), 0.9)")},
          {"limit_basket_size", size_of("itemsets.limit_basket_size((TABLE value), 5)")},
          {"without_baskets", size_of("itemsets.without_baskets((TABLE value), (TABLE last_batch))")},
          {"shares_baskets", "SELECT itemsets.shares_baskets((TABLE value), (TABLE last_batch))",
           std::format(
               "SELECT count(*) > 0 FROM sales WHERE basket IN (SELECT basket FROM sales WHERE batch = {})",
               loaded_batches)},
          {"compress", size_of("itemsets.compress((TABLE value))")},
          {"compress, with given links", size_of("itemsets.compress((TABLE value), (TABLE last_batch))")},
          {"item_list", "SELECT count(*) FROM itemsets.item_list((TABLE compressed))"},
          {"to_spmf", "SELECT count(*) FROM itemsets.to_spmf((TABLE value)) line WHERE line NOT LIKE '@%'",
           "SELECT count(line) FROM (SELECT string_agg(item::text, ' ') || ':' || sum(utility) || ':' || "
           "string_agg(utility::text, ' ') AS line FROM sales GROUP BY basket) lines"},
          {"from_spmf", size_of("itemsets.from_spmf((TABLE value_spmf))")},
          {"text output", "SELECT octet_length(baskets::text) > 0 FROM value",
           "SELECT octet_length(encode(bytes, 'base64')) > 0 FROM value_bytes"},
          {"text input", "SELECT baskets::itemsets.baskets IS NULL FROM value_text",
           "SELECT decode(baskets, 'base64') IS NULL FROM value_text"},
          {"binary output and input", binary_round_trip("value"), binary_round_trip("value_bytes")}};
}

std::vector<Job> mining_jobs() {
  const std::string pairs =
      "FROM sales one JOIN sales other ON one.basket = other.basket AND one.item < other.item "
      "GROUP BY one.item, other.item ORDER BY 1 DESC LIMIT 1";
  return {
      {"top_k", count_of("top_k")},
      {"top_k, pairs", "SELECT trim_scale(utility) FROM itemsets.top_k((TABLE value), 10, 2, 2)",
       "SELECT trim_scale(sum(one.utility + other.utility)) " + pairs},
      {"top_k_agg, of lines", "SELECT cardinality(itemsets.top_k_agg(basket, item, utility, 10)) FROM sales"},
      {"top_k_agg, of values", "SELECT cardinality(itemsets.top_k_agg(baskets, 10)) FROM batches"},
      {"frequent", count_of("frequent")},
      {"frequent, pairs", "SELECT support FROM itemsets.frequent((TABLE value), 10, 2, 2)",
       "SELECT count(*) " + pairs},
      {"closed", count_of("closed", "100")},
      {"support_stats", count_of("support_stats")},
      {"events", count_of("events", "k => 100")},
      {"bundles", count_of("bundles")},
      {"compare", count_of("compare", "(TABLE last_batch), per_basket => true")},
      {"rules", count_of("rules")},
      {"partners", count_of("partners")},
      {"recommend", count_of("recommend", "(TABLE pair)")}};
}

struct Timed {
  double seconds;
  std::string answer;
};

// Unlike measure(), it takes any statements, and can prepare each run.
Timed timed(client::Connection& session, const std::string& statements, const std::string& before = "") {
  std::string answer;
  const double seconds = median_of_runs([&] {
    if (!before.empty()) session.execute(before);
    return seconds_of([&] { answer = session.execute(statements).text(); });
  });
  return {seconds, answer};
}

void time_functions(const Sales& sales, client::Connection& session, double scan) {
  Table table(std::format("functions_{}", sales.baskets), "Every function, on " + sales.name,
              {"function", "ms", "beside", "ms", "ratio"});
  std::vector<Job> jobs = value_jobs();
  jobs.append_range(mining_jobs());
  for (const Job& job : jobs) {
    const Timed ours = timed(session, job.ours);
    const Timed plain = job.plain.empty() ? Timed{scan, ours.answer} : timed(session, job.plain);
    require_same(ours.answer, plain.answer, job.name);
    table.add({job.name, milliseconds(ours.seconds), job.plain.empty() ? "a bare scan" : "plain SQL",
               milliseconds(plain.seconds), figure(ours.seconds / plain.seconds)});
  }
  table.publish(std::format(
      "One thread, from a stored value of {} batches. Plain SQL gives the same answer from the lines table, "
      "which has no index on the item; for input and output it handles the same bytes as bytea. The bare "
      "scan counts and sums the lines.",
      loaded_batches));
}

std::string stream_with(const std::string& views) {
  return std::format("refresh => 'manual', keep_history => 3, window_size => {}, views => '{{{}}}'",
                     loaded_batches - 2, views);
}

void time_views(const Sales& sales, Shop& shop, client::Connection& session, double scan) {
  Table table(std::format("views_{}", sales.baskets), "Every view of a stream, on " + sales.name,
              {"view", "rows", "stored ms", "after a sale ms", "times a bare scan", "refresh ms",
               "times a bare scan"});
  const std::string sale = std::format(
      "INSERT INTO sales SELECT {}, (SELECT max(basket) + 1 FROM sales), unnest(items), 1 FROM pair",
      loaded_batches);
  for (const char* ending : {"top_k", "top_k_items", "top_k_history", "stats", "stats_history", "events",
                             "bundles", "bundles_history", "partners", "movers"}) {
    shop.follow(stream_with(ending));
    const std::string read = "SELECT count(rows) FROM " + shop.view(ending) + " rows";
    const Timed stored = timed(session, read);
    const double fresh = timed(session, read, sale).seconds;
    const double refresh = timed(session, "SELECT itemsets.refresh('sales_stream')", sale).seconds;
    table.add({ending, stored.answer, milliseconds(stored.seconds), milliseconds(fresh), figure(fresh / scan),
               milliseconds(refresh), figure(refresh / scan)});
  }
  table.publish(
      "One thread. Each stream has that view alone, and keeps three windows. A refresh follows one sale.");
}

void time_stream_functions(const Sales& sales, Shop& shop, client::Connection& session, double scan) {
  Table table(std::format("stream_functions_{}", sales.baskets),
              "The functions of a stream, on " + sales.name, {"function", "ms", "times a bare scan"});
  const auto add = [&](const char* name, double seconds) {
    table.add({name, milliseconds(seconds), figure(seconds / scan)});
  };
  add("drop_stream, create_stream and refresh",
      median_of_runs([&] { return seconds_of([&] { shop.follow(stream_with("top_k,partners")); }); }));
  const auto on_stream = [](const char* function, const char* arguments = "") {
    return std::format("SELECT itemsets.{}('sales_stream'{});", function, arguments);
  };
  add("stream_baskets", timed(session, size_of("itemsets.stream_baskets('sales_stream')")).seconds);
  add("stream_recommend", timed(session, on_stream("stream_recommend", ", (TABLE pair)")).seconds);
  add("the view itemsets.streams", timed(session, "TABLE itemsets.streams").seconds);
  const Timed verified = timed(session, on_stream("verify"));
  require_same(verified.answer, "t", "verifying the stream");
  add("verify", verified.seconds);
  add("rebuild", timed(session, on_stream("rebuild")).seconds);
  add("suspend and resume", timed(session, on_stream("suspend") + on_stream("resume")).seconds);
  add("alter_stream, of k",
      timed(session, on_stream("alter_stream", ", k => 20"), on_stream("alter_stream", ", k => 10")).seconds);
  table.publish("The stream has the views top_k and partners.");
}

}  // namespace

void time_every_function() {
  const std::vector<Sales> inputs{{"2,000 baskets of fruithut", "fruithut", 2000}, fruithut_sales};
  for (const Sales& sales : inputs | std::views::take(full_or_trial(2, 1))) {
    load({sales.data_set});
    Shop shop("sales", shop_lines(sales));
    store_values();
    client::Connection session;
    session.execute(one_thread + "SET jit = off");
    const double scan = timed(session, bare_scan).seconds;
    time_functions(sales, session, scan);
    time_views(sales, shop, session, scan);
    time_stream_functions(sales, shop, session, scan);
  }
}

}  // namespace itemsets::bench
