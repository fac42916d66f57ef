// usage: stream_stress_driver ORDERS_PER_WRITER
//
// Eight writers at each isolation level in turn, beside readers and refreshes, on the shop of
// stream_shop.sql. Fails on a wrong read, and on a write that fails or waits for a lock.
#include <atomic>
#include <functional>
#include <future>
#include <iostream>
#include <random>

#include "support/connection.hpp"

namespace {

using itemsets::client::Connection;
using itemsets::client::SqlError;

constexpr int writer_count = 8;
constexpr int orders_per_day = 60;

struct Shop {
  std::atomic<int> orders = 0;
  std::atomic<int> reads = 0;
  std::atomic<int> refreshes = 0;
  std::atomic<bool> open = true;
};

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

// Rows are found by ctid, so that SERIALIZABLE writers have no conflict of their own.
void write(Shop& shop, const std::string& level, int writer, int orders) {
  Connection till("application_name=till");
  till.execute("SET enable_seqscan = off");
  std::mt19937 random(writer);
  std::string last_order = "(0,0)";
  for (int i = 0; i < orders; ++i) {
    const std::string day = std::to_string(shop.orders++ / orders_per_day - (random() % 8 == 0 ? 2 : 0));
    till.execute("BEGIN ISOLATION LEVEL " + level);
    if (random() % 3 == 0)
      till.execute("UPDATE orders SET paid = $2, day = $3 WHERE ctid = $1",
                   {last_order, random() % 2 == 0 ? "t" : "f", day});
    const auto order = till.execute("INSERT INTO orders (day) VALUES ($1) RETURNING id, ctid", {day});
    last_order = order.text(0, 1);
    till.execute(
        "INSERT INTO lines (order_id, sku, quantity) SELECT $1, ($2 + n * n) % 20, n FROM generate_series(1, "
        "5) n",
        {order.text(), std::to_string(random() % 20)});
    if (random() % 5 == 0) till.execute("SAVEPOINT undone; SELECT sell(" + day + "); ROLLBACK TO undone");
    if (random() % 10 == 0) {
      const std::string name = "'till " + std::to_string(writer) + "'";
      till.execute("PREPARE TRANSACTION " + name);
      till.execute("COMMIT PREPARED " + name);
    } else {
      till.execute("COMMIT");
    }
  }
}

// Runs transactions for as long as the shop is open. These, unlike the writers', may have to be retried.
void repeat(const Shop& shop, const std::string& level, const std::function<void(Connection&)>& body) {
  Connection session;
  while (shop.open) {
    try {
      session.execute("BEGIN ISOLATION LEVEL " + level);
      body(session);
      session.execute("COMMIT");
    } catch (const SqlError& error) {
      if (error.sqlstate() != "40001") throw;
      session.execute("ROLLBACK");
    }
  }
}

void trade(Shop& shop, const std::string& level, int orders) {
  shop.open = true;
  std::vector<std::future<void>> watchers;
  const auto watch = [&](const std::string& at_level, const std::function<void(Connection&)>& body) {
    watchers.push_back(std::async(std::launch::async, repeat, std::cref(shop), at_level, body));
  };
  const auto read = [&](Connection& session) {
    require(session.execute("SELECT is_right()").boolean(), "a wrong read");
    ++shop.reads;
  };
  watch("READ COMMITTED", read);
  watch(level, read);
  watch(level, [&](Connection& session) {
    session.execute("SELECT itemsets.refresh('s'), pg_sleep(0.005)");
    ++shop.refreshes;
  });
  watch("READ COMMITTED", [](Connection& session) {
    // Any insert may queue briefly to make a file longer.
    const auto waits = session.execute(
        "SELECT wait_event FROM pg_stat_activity, pg_sleep(0.002) "
        "WHERE application_name = 'till' AND wait_event_type = 'Lock' AND wait_event <> 'extend'");
    require(waits.rows() == 0, "a writer waited for a lock");
  });

  std::vector<std::future<void>> writers;
  writers.reserve(writer_count);
  for (int writer = 0; writer < writer_count; ++writer)
    writers.push_back(std::async(std::launch::async, write, std::ref(shop), level, writer, orders));
  for (const auto& writer : writers) writer.wait();
  shop.open = false;
  for (auto& writer : writers) writer.get();
  for (auto& watcher : watchers) watcher.get();
}

}  // namespace

int main(int count, char** arguments) try {
  require(count == 2, "usage: stream_stress_driver ORDERS_PER_WRITER");
  Shop shop;
  for (const char* level : {"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"}) {
    trade(shop, level, std::stoi(arguments[1]));
    std::cout << level << ": " << shop.reads << " reads, " << shop.refreshes << " refreshes\n";
    require(shop.reads.exchange(0) > 0, "nothing was read");
    shop.refreshes = 0;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
