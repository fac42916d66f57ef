// Suggestions for carts from a stream, in a shop with a wide range that goes on selling.
#include <algorithm>
#include <chrono>
#include <format>
#include <set>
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

constexpr int window_days = 7;
constexpr int lines_an_order = 5;
constexpr int cart_count = 1000;
constexpr int calls_between_looks = 20;

int product_count() { return full_or_trial(50'000, 500); }
int basket_count() { return 2 * product_count(); }

// SQL for a product; a few of them are drawn far more often than the rest.
std::string drawn_product() { return std::format("'sku' || floor({} * random() ^ 3)", product_count()); }

// Each basket's first line goes through the range in turn, so that every product is sold.
std::string week_of_lines() {
  return std::format(
      "SELECT basket * {} / {} AS batch, basket, CASE line WHEN 1 THEN 'sku' || basket % {} ELSE {} END AS "
      "item, "
      "(1 + 20 * random())::int AS utility FROM generate_series(0, {} - 1) basket, generate_series(1, {}) "
      "line",
      window_days, basket_count(), product_count(), drawn_product(), basket_count(), lines_an_order);
}

std::string next_web_order(const Shop& shop) {
  return std::format(
      "INSERT INTO {} SELECT {}, basket, {}, line FROM nextval('web_orders') basket, "
      "generate_series(1, {}) line",
      shop.table(), window_days - 1, drawn_product(), lines_an_order);
}

std::vector<std::string> drawn_carts() {
  const client::Result drawn = database().execute(
      std::format("SELECT ARRAY[{0}, {0}, {0}] FROM generate_series(1, {1})", drawn_product(), cart_count));
  std::vector<std::string> carts(cart_count);
  for (int row = 0; row < cart_count; ++row) carts[row] = drawn.text(row);
  return carts;
}

double seconds_to_suggest(client::Connection& session, const Shop& shop, const std::string& cart) {
  return seconds_of([&] {
    const int rows =
        session.execute("SELECT * FROM itemsets.stream_recommend($1, $2)", {shop.stream(), cart}).rows();
    require_same(std::to_string(rows), "5", "the number of suggestions");
  });
}

client::Result status_of(const Shop& shop, const std::string& column) {
  return database().execute(std::format("SELECT {} FROM itemsets.streams WHERE name = $1", column),
                            {shop.stream()});
}

// For a cart of one item, it makes no difference that the stream keeps only the best partners.
void require_right_suggestions(const Shop& shop) {
  shop.refresh();
  const auto suggestions = [](const std::string& call) {
    return database()
        .execute(std::format("SELECT md5(string_agg(s::text, '' ORDER BY n, rank)) "
                             "FROM generate_series(0, 400, 7) n, itemsets.{}, ARRAY['sku' || n]) s",
                             call))
        .text();
  };
  require_same(suggestions(std::format("stream_recommend('{}'", shop.stream())),
               suggestions(std::format("recommend((SELECT itemsets.collect(basket, item, utility) FROM {})",
                                       shop.table())),
               "the stream's suggestions");
}

}  // namespace

void suggest_from_a_stream() {
  database().execute(std::format(
      "SELECT setseed(0.5); DROP SEQUENCE IF EXISTS web_orders; CREATE SEQUENCE web_orders START {}",
      basket_count()));
  Shop shop("web_shop", week_of_lines());
  shop.follow(std::format("window_size => {}, views => '{{partners}}'", window_days));
  const std::vector<std::string> carts = drawn_carts();

  Till till(next_web_order(shop));
  client::Connection session;
  const double first = seconds_to_suggest(session, shop, carts.back());
  std::vector<double> later;
  std::set<std::string> refreshes;
  const auto span = full_or_trial(20s, 1s);
  for (const auto end = Clock::now() + span; Clock::now() < end; std::this_thread::sleep_for(10ms)) {
    later.push_back(seconds_to_suggest(session, shop, carts[later.size() % carts.size()]));
    if (later.size() % calls_between_looks == 1) refreshes.insert(status_of(shop, "refreshed_at").text());
  }
  till.close();
  const double refresh_ms = status_of(shop, "refresh_ms").number();
  require_right_suggestions(shop);

  std::ranges::sort(later);
  Table table("suggestions", "Suggestions from a stream", {"work", "ms"});
  table.add({"a call, median", at_most(1, 1000 * median(later))});
  table.add({"a call, 99th percentile", milliseconds(later[later.size() * 99 / 100])});
  table.add({"a connection's first call", milliseconds(first)});
  table.add({"the last refresh", figure(refresh_ms)});
  table.publish(
      std::format("`stream_recommend` for carts of three, as the client sees it: {} calls on one connection, "
                  "in {} s that saw {} refreshes. The window has {} products in {} baskets, and takes {} "
                  "orders a second. The stream has only the partners view.",
                  later.size(), span.count(), refreshes.size() - 1, product_count(), basket_count(),
                  Till::orders_each_second));
}

}  // namespace itemsets::bench
