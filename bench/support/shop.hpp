// A table of sales that a stream may follow, for as long as the object lives.
#pragma once

#include <format>
#include <string>
#include <utility>
#include <vector>

#include "bench/support/database.hpp"
#include "bench/support/process.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {

class Shop {
 public:
  // `lines` is a query of (batch, basket, item, utility).
  Shop(std::string name, const std::string& lines, bool indexed = true) : name_(std::move(name)) {
    store(name_, lines);
    if (indexed)
      database().execute(std::format("CREATE INDEX ON {0} (basket); CREATE INDEX ON {0} (batch)", name_));
  }
  Shop(const Shop&) = delete;
  Shop& operator=(const Shop&) = delete;

  ~Shop() {
    // Straight to libpq, since a destructor must not throw.
    if (followed_) PQclear(PQexec(database().handle(), drop_stream_.c_str()));
  }

  // Creates the stream, in place of any before it, and stores its first answer.
  void follow(const std::string& arguments) {
    if (followed_) database().execute(drop_stream_);
    database().execute(std::format(
        "SELECT itemsets.create_stream('{0}_stream', source => '{0}', basket => 'basket', item => 'item', "
        "utility => 'utility', order_by => 'batch', {1})",
        name_, arguments));
    followed_ = true;
    refresh();
  }

  // The other views' work goes with them.
  void keep_only_top_k() const {
    database().execute(
        std::format("DROP VIEW {0}_top_k_items, {0}_stats, {0}_stats_history, {0}_events, {0}_bundles",
                    name_ + "_stream"));
  }

  // These return their seconds.
  double insert(const std::string& lines) const {
    return timed(std::format("INSERT INTO {} {}", name_, lines));
  }
  double refresh() const { return timed(std::format("SELECT itemsets.refresh('{}_stream')", name_)); }
  double rebuild_in_new_session() const {
    client::Connection session;
    return seconds_of([&] { session.execute(std::format("SELECT itemsets.rebuild('{}_stream')", name_)); });
  }

  const std::string& table() const { return name_; }
  std::string stream() const { return name_ + "_stream"; }
  std::string view(const std::string& ending) const { return std::format("{}_stream_{}", name_, ending); }
  std::string top_k() const { return "SELECT * FROM " + view("top_k"); }

  // The query that the stream's view must equal.
  std::string top_k_from_scratch(int k, const std::string& condition = "true") const {
    return std::format(
        "SELECT * FROM itemsets.top_k((SELECT itemsets.collect(basket, item, utility) FROM {} WHERE {}), {})",
        name_, condition, k);
  }

  void verify() const {
    require_same(database().execute(std::format("SELECT itemsets.verify('{}_stream')", name_)).text(), "t",
                 "verifying the stream");
  }

 private:
  static double timed(const std::string& statement) {
    return seconds_of([&] { database().execute(statement); });
  }

  std::string name_;
  std::string drop_stream_ = std::format("SELECT itemsets.drop_stream('{}_stream')", name_);
  bool followed_ = false;
};

// How often two clients get through a pgbench script.
inline double runs_a_second(const std::string& script) {
  const ProgramRun run = run_program({"pgbench", "--no-vacuum", "--protocol=prepared", "--client=2",
                                      full_or_trial("--time=2", "--transactions=50"), "--file",
                                      write_file(scratch_file("order"), script)});
  return number_after("tps =", run.output);
}

// Lets the worker finish after each turn with the stream.
template <typename Work>
std::pair<double, double> without_and_with_stream(const Shop& plain, const Shop& followed, Work&& work) {
  const auto with_stream = [&] {
    const double result = work(followed);
    followed.refresh();
    return result;
  };
  const auto medians = medians_in_turns(7, [&] { return work(plain); }, with_stream);
  followed.verify();
  return medians;
}

}  // namespace itemsets::bench
