#include "bench/support/database.hpp"

#include <format>

#include "bench/support/process.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

// Linux keeps the peak of resident memory only as a whole. Shared and file pages never shrink here, so
// taking their final size off leaves the peak of the rest.
double peak_megabytes(const client::Connection& session) {
  const std::string status = read_file(std::format("/proc/{}/status", session.backend_pid()));
  const double kilobytes =
      number_after("VmHWM:", status) - number_after("RssShmem:", status) - number_after("RssFile:", status);
  return kilobytes / 1024;
}

}  // namespace

client::Connection& database() {
  static client::Connection connection;
  return connection;
}

void load(std::vector<std::string> names) {
  names.insert(names.begin(), "test/data/load");
  run_program(names);
}

std::string store(const std::string& name, const std::string& query) {
  database().execute(std::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} AS {1}", name, query));
  database().execute("VACUUM (FREEZE, ANALYZE) " + name);
  return name;
}

Measurement measure(const std::string& query, const std::string& settings) {
  client::Connection session;
  session.execute("LOAD 'pg_itemsets';" + settings + "EXPLAIN " + query);
  std::optional<std::string> answer;
  const double seconds = median_of_runs([&] {
    std::string found;
    const double elapsed = seconds_of([&] { found = session.execute(query).text(); });
    require_same(found, answer.value_or(found), "a second run of " + query);
    answer = found;
    return elapsed;
  });
  return {seconds, peak_megabytes(session), answer.value()};
}

std::optional<Measurement> measure_within(double seconds, const std::string& query,
                                          const std::string& settings) {
  try {
    return measure(query, std::format("{} SET statement_timeout = '{}s';", settings, seconds));
  } catch (const client::SqlError& error) {
    if (was_cancelled(error)) return std::nullopt;
    throw;
  }
}

std::string digest(const std::string& rows) {
  return std::format("SELECT (count(*), sum(rank), trim_scale(sum(utility)), sum(support)) FROM ({}) answer",
                     rows);
}

std::string digest_of(const std::string& rows) { return database().execute(digest(rows)).text(); }

bool was_cancelled(const client::SqlError& error) { return error.sqlstate() == "57014"; }

}  // namespace itemsets::bench
