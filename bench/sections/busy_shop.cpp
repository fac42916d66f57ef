// A year of Online Retail as one window, with a till that never stops.
#include <algorithm>
#include <chrono>
#include <format>
#include <ranges>
#include <thread>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/shop.hpp"
#include "bench/support/till.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int default_k = 10;
constexpr int usual_order_count = 5000;
constexpr const char* whole_year = "batch_interval => '1 day', window_size => 400";

// Stores the year, and orders of five lines that are drawn from it for its last day. Returns the year's
// query.
std::string store_year_and_orders() {
  load({"online_retail"});
  store("year_lines",
        std::format("SELECT line, batch, basket, item, utility FROM online_retail WHERE line <= {}",
                    full_or_trial(1'000'000, 2000)));
  store("usual_orders", std::format(R"(
      SELECT n / 5 AS number, (SELECT max(batch) FROM year_lines) AS batch, item, utility
      FROM generate_series(0, 5 * {} - 1) n
      JOIN year_lines ON line = 1 + abs(hashint4(n)::bigint) % (SELECT max(line) FROM year_lines) ORDER BY n)",
                                    usual_order_count));
  database().execute(
      "CREATE INDEX ON usual_orders (number); DROP SEQUENCE IF EXISTS till_roll; CREATE SEQUENCE till_roll");
  return "SELECT batch, basket, item, utility FROM year_lines ORDER BY line";
}

std::string next_order(const Shop& shop) {
  return std::format(
      "WITH roll AS (SELECT nextval('till_roll') AS n) INSERT INTO {} SELECT batch, 'till' || n, item, "
      "utility "
      "FROM roll JOIN usual_orders ON number = n % {};",
      shop.table(), usual_order_count);
}

void watch_the_worker(const Shop& shop) {
  const auto span = full_or_trial(60s, 1s);
  // NULL says that the whole window is pending.
  const std::string pending = std::format(
      "SELECT coalesce(pending_baskets, (SELECT count(DISTINCT basket) FROM {})) FROM itemsets.streams",
      shop.table());
  std::vector<double> lags;
  for (const auto end = Clock::now() + span; Clock::now() < end; std::this_thread::sleep_for(100ms))
    lags.push_back(database().execute(pending).number());
  Table table("shop_worker", "A busy shop: how far the worker is behind", {"watched for", "median", "most"});
  table.add({std::format("{} s", span.count()), figure(median(lags)), at_most(100, std::ranges::max(lags))});
  table.publish(std::format("In baskets, at {} orders a second, with no reader.", Till::orders_each_second));
}

void time_the_reads(const Shop& shop) {
  struct Read {
    std::string view;
    bool is_on_new_connection;
    double target;
    std::vector<double> seconds = {};
  };
  std::vector<Read> reads;
  for (const char* ending : {"top_k", "top_k_items", "stats", "events", "bundles"}) {
    const std::string view = shop.view(ending);
    if (!database().execute("SELECT to_regclass($1)", {view}).is_null())
      reads.push_back({view, false, 0.333});
  }
  reads.push_back({shop.view("top_k"), true, 0.25});

  // Each has a connection of its own, or one read would do the work of the next.
  std::vector<client::Connection> sessions(reads.size());
  std::vector<double> from_lines;
  for (int round = 0; round < full_or_trial(21, 1); ++round) {
    from_lines.push_back(seconds_of([&] { database().execute(shop.top_k_from_scratch(default_k)); }));
    for (auto [read, session] : std::views::zip(reads, sessions)) {
      if (read.is_on_new_connection) session = client::Connection();
      std::this_thread::sleep_for(70ms);
      read.seconds.push_back(seconds_of([&] { session.execute("TABLE " + read.view); }));
    }
  }

  Table table("shop_reads", "A busy shop: reading", {"read", "ms", "of the query from lines"});
  table.add({"the top-k query from lines", milliseconds(median(from_lines)), "1"});
  for (const Read& read : reads) {
    table.add({std::format("`{}`{}", read.view, read.is_on_new_connection ? ", on a new connection" : ""),
               milliseconds(median(read.seconds)),
               at_most(read.target, median(read.seconds) / median(from_lines))});
  }
  table.publish(
      std::format("Medians. The window is Online Retail's year, with {} five-line orders a second, and "
                  "every other argument and setting is at its default.",
                  Till::orders_each_second));
}

void require_right_answer(const Shop& shop) {
  client::Connection session;
  session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
  require_same(session.execute(digest(shop.top_k())).text(),
               session.execute(digest(shop.top_k_from_scratch(default_k))).text(), "the stream's answer");
}

}  // namespace

void trade_in_a_busy_shop() {
  const std::string year = store_year_and_orders();
  Table costs("shop_costs", "A busy shop: refreshing and selling", {"work", "plain", "stream", "ratio"});
  {
    Shop shop("shop", year);
    shop.follow(whole_year);
    Till till(next_order(shop));
    watch_the_worker(shop);
    time_the_reads(shop);
    require_right_answer(shop);
    till.close();

    const Shop plain("plain_shop", "TABLE shop");
    const auto [without, with] =
        without_and_with_stream(plain, shop, [](const Shop& one) { return runs_a_second(next_order(one)); });
    costs.add({"orders a second, two clients", figure(without), figure(with), at_least(0.9, with / without)});
  }

  Shop shop("shop", year);
  shop.follow(std::format("{}, refresh => 'manual', views => '{{top_k}}'", whole_year));
  const auto orders =
      std::max<int64_t>(1, database().execute("SELECT count(*) / 100 / 5 FROM shop").integer());
  const double from_lines = measure(digest(shop.top_k_from_scratch(default_k))).seconds;
  const double refresh = median_of_runs([&] {
    for (int64_t order = 0; order < orders; ++order) database().execute(next_order(shop));
    return shop.refresh();
  });
  require_right_answer(shop);
  costs.add({"ms for the top-k after 1% more lines", milliseconds(from_lines), milliseconds(refresh),
             at_most(0.2, refresh / from_lines)});
  costs.publish(
      "Plain is a table with no stream, and the query from lines. The refreshed stream has only the top-k "
      "view.");
}

}  // namespace itemsets::bench
