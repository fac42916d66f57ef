// bundles, measure and compare, from stored values.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/peers.hpp"
#include "bench/support/process.hpp"
#include "bench/support/report.hpp"
#include "bench/support/sales.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

void time_beside_top_k() {
  Table table("bundle_speed", "bundles beside top_k with the same limits",
              {"data", "k", "top_k ms", "1 thread ms", "times top_k's", "2 threads ms", "peak MB"});
  for (const Sales& sales : {year_of_sales, retail_sales, fruithut_sales, chain_sales}) {
    load({sales.data_set});
    const std::string value = store_value(sales.lines());
    for (const int k : {10, 100}) {
      const Measurement top =
          measure(digest(call("top_k", value, std::format("{}, 2, 4, 5", k))), one_thread);
      const std::string query = digest(call("bundles", value, std::to_string(k)));
      const Measurement one = measure(query, one_thread);
      const Measurement two = measure(query, two_threads);
      require_same(two.answer, one.answer, "two threads");
      table.add({sales.name, k, milliseconds(top.seconds), milliseconds(one.seconds),
                 at_most(10, one.seconds / top.seconds), milliseconds(two.seconds),
                 figure(two.peak_megabytes)});
    }
  }
  table.publish("From a stored value, within the default itemsets.max_memory. top_k has one thread.");
}

void time_beside_opus_miner() {
  const std::string value = store_value(retail_sales.lines());
  const Measurement ours = measure(digest(call("bundles", value, "100")), one_thread);
  const bool runs_here = !setting("OPUS_MINER").empty();
  const std::string file = write_spmf("opus", retail_sales.lines());
  const double theirs = runs_here ? median_of_runs([&] {
    return number_after("", run_program({setting("OPUS_MINER"), file, "100"}).output);
  })
                                  : converted_retail_seconds("OPUS Miner");
  Table table("bundle_peer", "100 sets of retail that sell together beyond chance, on one thread",
              {"OPUS Miner ms", "bundles ms", "times as fast"});
  table.add({milliseconds(theirs), milliseconds(ours.seconds), at_least(2, theirs / ours.seconds)});
  table.publish(std::format(
      "OPUS Miner ranks by leverage and knows no utilities, so its sets are others. {}",
      runs_here ? "Its time leaves out reading the file." : "Its time is converted from another machine's."));
}

void time_with_defaults() {
  Table table("bundle_defaults", "Default arguments, on one thread", {"data", "call", "ms", "peak MB"});
  for (const Sales& sales : {year_of_sales, chain_sales}) {
    const std::string value = store_value(sales.lines());
    store("half", std::format("SELECT itemsets.collect(basket, item, utility) FROM ({}) lines",
                              lines_between(sales.data_set, 1, full_or_trial(sales.baskets / 2, 500))));
    const std::string pair = database().execute(call("top_k", value, "1, 2, 2")).text(0, 1);
    const std::vector<std::pair<std::string, std::string>> calls{
        {"bundles", call("bundles", value)},
        {"measure", call("measure", value, std::format("'{}'", pair))},
        {"compare, the first half with the whole", call("compare", "(TABLE half)", value)},
        {"the same per basket", call("compare", "(TABLE half)", value + ", per_basket => true")}};
    for (const auto& [name, rows] : calls) {
      const Measurement one = measure(std::format("SELECT count(*) FROM ({}) rows", rows), one_thread);
      table.add(
          {sales.name, name,
           sales.name == year_of_sales.name ? at_most(2000, one.seconds * 1000) : milliseconds(one.seconds),
           figure(one.peak_megabytes)});
    }
  }
  table.publish("From stored values, within the default itemsets.max_memory.");
}

}  // namespace

void time_bundles() {
  time_beside_top_k();
  time_beside_opus_miner();
  time_with_defaults();
}

}  // namespace itemsets::bench
