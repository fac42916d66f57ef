// Counting closed itemsets, exactly and by estimate.
#include <algorithm>
#include <cmath>
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/process.hpp"
#include "bench/support/report.hpp"
#include "bench/support/sales.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

struct KnownCount {
  std::string data_set;
  int baskets;
  std::string min_support;
  double closed_itemsets;
  double mean_support;

  std::string name() const {
    return std::format("{}, {} baskets{}", data_set, baskets,
                       min_support == "1" ? "" : ", support " + min_support);
  }
  std::string lines() const { return lines_between(data_set, 1, baskets); }
};

std::vector<KnownCount> load_known_counts() {
  load({"support_stats_expected"});
  const client::Result rows =
      database().execute(std::format("SELECT data_set, first_baskets, min_support, closed_itemsets, mean "
                                     "FROM support_stats_expected WHERE {}",
                                     full_or_trial("true", "closed_itemsets < 20000")));
  std::vector<KnownCount> counts;
  for (int row = 0; row < rows.rows(); ++row) {
    counts.push_back({rows.text(row, 0), static_cast<int>(rows.integer(row, 1)), rows.text(row, 2),
                      rows.number(row, 3), rows.number(row, 4)});
    load({counts.back().data_set});
  }
  return counts;
}

// One basket a line, the items numbered from 1.
std::filesystem::path write_item_lists(const std::string& lines) {
  const client::Result text = database().execute(std::format(R"(
      SELECT string_agg(items || E'\n', '')
      FROM (SELECT string_agg(item::text, ' ' ORDER BY item) AS items
            FROM (SELECT DISTINCT basket, dense_rank() OVER (ORDER BY item) AS item FROM ({}) lines) numbered
            GROUP BY basket) baskets)",
                                                             lines));
  return write_file(scratch_file("item_lists"), text.text());
}

// The fastest of the peers that are named, each given up once it is well behind.
std::optional<std::pair<std::string, PeerTime>> fastest_closed_peer(const KnownCount& known, double limit) {
  std::optional<std::pair<std::string, PeerTime>> best;
  const std::string file = write_item_lists(known.lines());
  for (const char* peer : {"LCM", "ISTA", "ECLAT"}) {
    if (setting(peer).empty()) continue;
    if (!best) best = {"none in time", {limit, true}};
    const double allowed = std::min(limit, 2 * best->second.seconds);
    const double seconds = median_of_runs([&] {
      const auto run = run_program_within(allowed, {setting(peer), file, known.min_support});
      if (!run) return HUGE_VAL;
      // LCM counts the empty set too.
      const double surplus = std::stod(run->output) - known.closed_itemsets;
      if (surplus != 0 && surplus != 1)
        throw std::runtime_error(std::format("{} miscounts {}", peer, known.name()));
      return run->seconds;
    });
    if (seconds < best->second.seconds) best = {peer, {seconds, false}};
  }
  return best;
}

}  // namespace

void count_closed_itemsets() {
  Table table("counting", "Counting closed itemsets, from a stored value",
              {"data", "closed itemsets", "fastest peer", "peer ms", "1 thread ms",
               "1 thread: times the peer", "2 threads ms", "2 threads: times the peer", "peak MB"});
  for (const KnownCount& known : load_known_counts()) {
    const std::string query =
        std::format("SELECT closed_itemsets::bigint FROM itemsets.support_stats({}, {}) WHERE exact",
                    store_value(known.lines(), "basket, item"), known.min_support);
    const std::string exactly = "SET itemsets.exact_closed_limit = 10000000;";
    const Measurement one = measure(query, exactly + one_thread);
    const Measurement two = measure(query, exactly + two_threads);
    const std::string count = std::format("{:.0f}", known.closed_itemsets);
    require_same(one.answer, count, known.name() + " on one thread");
    require_same(two.answer, count, known.name() + " on two threads");

    const auto peer = fastest_closed_peer(known, std::max(1.0, 4 * one.seconds));
    const auto lead = [&](double target, const Measurement& ours) {
      return peer ? at_least(target, peer->second.seconds / ours.seconds, peer->second.prefix()) : "";
    };
    table.add({known.name(), count, peer ? peer->first : "not run",
               peer ? peer->second.prefix() + milliseconds(peer->second.seconds) : "",
               milliseconds(one.seconds), lead(1, one), milliseconds(two.seconds), lead(2, two),
               figure(two.peak_megabytes)});
  }
  table.publish("A peer's time is its whole process, on one thread. Ours is the whole query.");
}

void time_hard_closed_questions() {
  Table table("closed_hard", "Closed itemsets among long baskets, on one thread",
              {"question", "s", "peak MB"});
  const auto add = [&](const char* question, const std::string& rows, const char* count) {
    const Measurement ours = measure(std::format("SELECT count(*) FROM ({}) answer", rows), one_thread);
    require_same(ours.answer, count, question);
    table.add({question, at_most(2, ours.seconds), figure(ours.peak_megabytes)});
  };
  load({year_of_sales.data_set});
  add("closed, k = 100 and min_size 30, on the year of Online Retail",
      call("closed", store_value(year_of_sales.lines()), "100, min_size => 30"), "100");
  const std::string nearly_full = std::format(
      "SELECT * FROM generate_series(1, {0}) basket, generate_series(1, {0}) item "
      "WHERE hashint4(basket * {0} + item) % 50 <> 0",
      full_or_trial(400, 40));
  add("support_stats, on 400 baskets that each hold 98% of 400 items",
      call("support_stats", store_value(nearly_full, "basket, item")), "1");
  table.publish("From a stored value.");
}

void estimate_closed_itemsets() {
  Table times("estimates", "support_stats of large windows, default settings",
              {"data", "closed itemsets", "exact", "mean support", "standard error", "s", "peak MB"});
  const std::vector<std::pair<std::string, int>> windows{
      {"online_retail", full_or_trial(25'900, 300)},
      {full_or_trial("chain", "retail"), full_or_trial(600'000, 1000)}};
  for (const auto& [data_set, baskets] : windows) {
    load({data_set});
    const Measurement ours =
        measure(std::format("SELECT concat('count ', closed_itemsets, ' mean ', mean_support, ' error ', "
                            "coalesce(mean_error, 0), ' exact ', exact::int) FROM itemsets.support_stats({})",
                            store_value(lines_between(data_set, 1, baskets))));
    const auto field = [&](const char* label) { return number_after(label, ours.answer); };
    times.add({std::format("{}, {} baskets", data_set, baskets), std::format("{:.3g}", field("count")),
               field("exact") != 0 ? "yes" : "no", figure(field("mean")), figure(field("error")),
               at_most(10, ours.seconds), figure(ours.peak_megabytes)});
  }
  times.publish("From a stored value.");

  Table errors("accuracy", "The estimate, with the limit forced to a fifth of the true count",
               {"data", "true mean", "estimate", "standard error", "off by %"});
  client::Connection session;
  for (const KnownCount& known : load_known_counts()) {
    const client::Result stats = session.execute(std::format(
        "SET itemsets.exact_closed_limit = {:.0f};"
        "SELECT mean_support, coalesce(mean_error, 0) FROM itemsets.support_stats({}, {})",
        known.closed_itemsets / 5, store_value(known.lines(), "basket, item"), known.min_support));
    errors.add({known.name(), figure(known.mean_support), figure(stats.number(0, 0)),
                figure(stats.number(0, 1)),
                at_most(3, 100 * std::abs(stats.number(0, 0) / known.mean_support - 1))});
  }
  errors.publish("The mean is that of the supports of all closed itemsets.");
}

}  // namespace itemsets::bench
