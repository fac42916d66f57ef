// Answers in passes, over windows that do not fit in memory.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/chain_stores.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "core/baskets/value.hpp"

namespace itemsets::bench {
namespace {

constexpr int days_of_100_million = 17;
const std::string stored_days = "'SELECT baskets FROM store_days'";
const std::string merged_days = "(SELECT itemsets.collect(baskets) FROM store_days)";

// Returns the number of lines. Collecting them in SQL would take most of the benchmark's time.
int64_t store_chain(int day_count) {
  database().execute(
      "DROP TABLE IF EXISTS store_days; CREATE UNLOGGED TABLE store_days (baskets itemsets.baskets)");
  const ChainStores chain(day_count, full_or_trial(4500, 30));
  int64_t lines = 0;
  for (int day = 0; day < day_count; ++day) {
    for (int store = 0; store < ChainStores::store_count; ++store) {
      const Batch batch = chain.batch_of(store, day);
      database().execute_binary("INSERT INTO store_days VALUES ($1)", as_text(encode(batch)));
      lines += std::ssize(batch.items);
    }
  }
  database().execute("VACUUM (FREEZE, ANALYZE) store_days");
  return lines;
}

Measurement measure_call(const std::string& function, const std::string& batches,
                         const std::string& arguments, const std::string& settings) {
  return measure(std::format("SELECT md5(string_agg(answer::text, '')) FROM itemsets.{}({}, {}) answer",
                             function, batches, arguments),
                 settings);
}

std::string memory_of(const std::string& size) {
  return std::format("SET itemsets.max_memory = '{}';", size);
}

const std::string small_memory = memory_of(full_or_trial("256MB", "16MB"));
const std::string top_k_arguments = "100, min_size => 2, max_size => 4";

struct Comparison {
  std::string function;
  std::string arguments;
  int cores;
};

void compare_with_merged(const std::string& name, const std::vector<Comparison>& comparisons) {
  const int64_t lines = store_chain(days_of_100_million);
  Table table(
      name, std::format("{} lines of unlike stores", lines),
      {"call", "cores", "merged, 8 GB: s", "in passes, 256 MB: s", "ratio", "merged: MB", "in passes: MB"});
  for (const auto& [function, arguments, cores] : comparisons) {
    const std::string threads = cores == 1 ? one_thread : two_threads;
    const Measurement merged = measure_call(function, merged_days, arguments, threads + memory_of("8GB"));
    const Measurement over = measure_call(function + "_over", stored_days, arguments, threads + small_memory);
    require_same(over.answer, merged.answer, function + "_over");
    const double ratio = over.seconds / merged.seconds;
    table.add({std::format("{}({})", function, arguments), cores, figure(merged.seconds),
               figure(over.seconds), function == "top_k" ? at_most(2, ratio) : figure(ratio),
               figure(merged.peak_megabytes), at_most(400, over.peak_megabytes)});
  }
  table.publish(
      "One row for each store and day; the rows of both ways are compared. Megabytes are the peak of the "
      "calling process. On two cores, passes run as parallel queries.");
}

}  // namespace

void mine_in_passes() {
  compare_with_merged("passes",
                      {{"top_k", top_k_arguments, 1}, {"top_k", top_k_arguments, 2}, {"top_k", "100", 2}});
}

void find_bundles_in_passes() { compare_with_merged("bundle_passes", {{"bundles", "10", 2}}); }

void find_partners_in_passes() { compare_with_merged("partner_passes", {{"partners", "5", 2}}); }

void mine_a_billion_lines() {
  Table table("billion", "top_k_over at ten times the lines, default settings",
              {"lines", "s", "ratio", "peak MB"});
  std::optional<double> first_seconds;
  for (const int days : {days_of_100_million, 10 * days_of_100_million}) {
    const int64_t lines = store_chain(days);
    const Measurement over =
        measure_call("top_k_over", stored_days, top_k_arguments, full_or_trial({}, small_memory));
    require_same(
        measure_call("top_k_over", stored_days, top_k_arguments, memory_of(full_or_trial("512MB", "12MB")))
            .answer,
        over.answer, "other passes");
    table.add({std::to_string(lines), figure(over.seconds),
               at_most(12, over.seconds / first_seconds.value_or(over.seconds)),
               figure(over.peak_megabytes)});
    first_seconds = first_seconds.value_or(over.seconds);
  }
  table.publish(top_k_arguments +
                ". The rows are compared with those of half the memory, which takes other passes.");
}

}  // namespace itemsets::bench
