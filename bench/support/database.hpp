// Timing queries.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/connection.hpp"

namespace itemsets::bench {

inline const std::string one_thread =
    "SET itemsets.max_threads = 1; SET max_parallel_workers_per_gather = 0;";
inline const std::string two_threads = "SET itemsets.max_threads = 2;";

// The connection for everything that is not timed.
client::Connection& database();

// Makes sure of data sets and right answers; test/data/load says which there are.
void load(std::vector<std::string> names);

// Makes a table, in place of any other of that name, and returns the name.
std::string store(const std::string& name, const std::string& query);

struct Measurement {
  double seconds;
  double peak_megabytes;  // of the backend's own memory: no shared buffers, no program text
  std::string answer;     // the first field
};

// Runs a query a few times in a new session, after the SET commands in `settings`.
Measurement measure(const std::string& query, const std::string& settings = "");

// Nothing, if a run takes longer than that.
std::optional<Measurement> measure_within(double seconds, const std::string& query,
                                          const std::string& settings = "");

// A query of one field that sums up rows with a rank, a utility and a support, so that sending them to the
// client is not part of the time.
std::string digest(const std::string& rows);
std::string digest_of(const std::string& rows);

bool was_cancelled(const client::SqlError& error);

}  // namespace itemsets::bench
