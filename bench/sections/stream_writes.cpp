// What a stream costs the till.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/shop.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

constexpr const char* background_stream =
    "window_size => 7, keep_history => 1, k => 20, min_size => 2, min_support => 5";

// Five-line orders, 10,000 to a batch.
std::string orders_between(int first, int last) {
  return std::format(
      "SELECT basket / 10000 AS batch, basket, (5000 * random() ^ 3)::int AS item, (1 + 20 * random())::int "
      "AS utility "
      "FROM generate_series({}::bigint, {}) basket, generate_series(1, 5) line ORDER BY basket",
      first, last);
}

double orders_a_second(const Shop& shop) {
  const std::string script = std::format(
      "\\set item random_zipfian(1, 1000, 1.01)\n"
      "INSERT INTO {} SELECT basket / 10000, basket, :item * line, line "
      "FROM nextval('order_numbers') basket, generate_series(1, 5) line;\n",
      shop.table());
  return runs_a_second(script);
}

}  // namespace

void write_under_a_stream() {
  Table table("writes", "Writing under a stream, with the worker running",
              {"work", "without a stream", "with one", "ratio"});
  const int orders = full_or_trial(70'000, 500);
  {
    const Shop plain("plain_sales", orders_between(0, orders - 1));
    Shop followed("sales", "TABLE plain_sales");
    followed.follow(background_stream);
    database().execute(std::format("CREATE SEQUENCE order_numbers START {}", orders));
    // The throwaway server has it off, and is left so.
    for (const char* fsync : {"on", "off"}) {
      database().execute(std::format("ALTER SYSTEM SET fsync = {}", fsync));
      database().execute("SELECT pg_reload_conf()");
      const auto [without, with] = without_and_with_stream(plain, followed, orders_a_second);
      table.add({std::format("five-line orders a second, two clients, fsync {}", fsync), figure(without),
                 figure(with), at_least(0.9, with / without)});
    }
  }

  const std::string rows =
      database()
          .execute(std::format(
              R"(SELECT string_agg(concat_ws(E'\t', batch, basket, item, utility), E'\n') FROM ({}) lines)",
              orders_between(0, orders - 1)))
          .text();
  for (const bool indexed : {true, false}) {
    const Shop plain("plain_sales", orders_between(1, 0), indexed);
    Shop followed("sales", "TABLE plain_sales", indexed);
    followed.follow(background_stream);
    const auto [without, with] = without_and_with_stream(plain, followed, [&](const Shop& shop) {
      database().execute("TRUNCATE " + shop.table());
      return seconds_of([&] { database().copy_in("COPY " + shop.table() + " FROM STDIN", rows); });
    });
    table.add({std::format("ms to COPY {} lines, {}", orders * 5, indexed ? "two indexes" : "no index"),
               milliseconds(without), milliseconds(with), at_most(1.35, with / without)});
  }
  table.publish("With fsync off, as for the COPY too, no wait for the disk hides what the stream adds.");
}

}  // namespace itemsets::bench
