// Runs many calls in one session, and compares the backend's memory after the first tenth and at the end.
#include <array>
#include <fstream>
#include <iostream>

#include "support/connection.hpp"

namespace {

using itemsets::client::Connection;
using itemsets::client::SqlError;

struct Call {
  const char* sql;
  const char* sqlstate;  // empty if it succeeds
};

constexpr std::array calls{
    Call{"SELECT count(*) FROM days, itemsets.top_k(b, 20, min_size => 2)", ""},
    Call{"SELECT itemsets.top_k_agg(b, 5) OVER (ORDER BY day ROWS 1 PRECEDING) FROM days", ""},
    Call{
        "SELECT itemsets.describe(itemsets.collect(ROW(day, basket), item, utility)) FROM sales GROUP BY day",
        ""},
    Call{"SELECT count(*) FROM days, itemsets.inspect(itemsets.scale(b, 0.5), '{1,2}')", ""},
    Call{"SELECT count(*) FROM days, itemsets.closed(b, 5), itemsets.support_stats(b) WHERE day = 0", ""},
    Call{"SELECT itemsets.top_k(b, 100) FROM days LIMIT 1", ""},
    Call{"SELECT itemsets.collect(basket, item, CASE WHEN basket < 100 THEN utility ELSE 'NaN' END) FROM "
         "sales",
         "22000"},
    Call{"SELECT 1 / (rank - 3) FROM days, itemsets.top_k(b)", "22012"},
    Call{"SET LOCAL itemsets.max_memory = 200; SELECT itemsets.top_k(b, with_ties => true) FROM gifts",
         "53400"},
    Call{"SET LOCAL statement_timeout = 2; SELECT itemsets.top_k(b, 10, min_size => 12) FROM endless",
         "57014"},
};

void run(Connection& session, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    const Call& call = calls[index % calls.size()];
    std::string sqlstate;
    try {
      session.execute(call.sql);
    } catch (const SqlError& error) {
      sqlstate = error.sqlstate();
    }
    if (sqlstate != call.sqlstate)
      throw std::runtime_error(call.sql + (" ended with SQLSTATE '" + sqlstate + "'"));
  }
}

long private_kilobytes(const Connection& session) {
  std::ifstream status("/proc/" + std::to_string(session.backend_pid()) + "/status");
  for (std::string word; status >> word;)
    if (long kilobytes = 0; word == "RssAnon:" && status >> kilobytes) return kilobytes;
  throw std::runtime_error("the backend's memory cannot be read");
}

}  // namespace

int main() {
  Connection session;
  session.execute(R"(
      CREATE TABLE sales AS SELECT n / 200 AS day, n / 5 AS basket, (n * n % 41)::text AS item, n % 7 + 0.5 AS utility
                            FROM generate_series(0, 599) n;
      CREATE TABLE days AS SELECT day, itemsets.collect(basket, item, utility) AS b FROM sales GROUP BY 1;
      CREATE TABLE gifts AS SELECT itemsets.collect(1, n, (n = 1)::int) AS b FROM generate_series(1, 200) n;
      CREATE TABLE endless AS SELECT itemsets.collect(basket, item) AS b
                              FROM generate_series(1, 100) basket, generate_series(1, 90) item
                              WHERE hashint4(basket * 100 + item) % 4 <> 0)");
  run(session, 1'000);
  const long warm = private_kilobytes(session);
  run(session, 9'000);
  const long grown = private_kilobytes(session) - warm;
  std::cout << "the backend had " << warm << " kB, and grew by " << grown << " kB\n";
  // A cancel lands at another point each time, so the allocator's high-water mark may still move a little.
  return grown < 2048 ? 0 : 1;
}
