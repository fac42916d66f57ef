// The aggregates over lines, beside PostgreSQL's own.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {

void collect_lines() {
  const std::string data_set = full_or_trial("retail", "chess");
  load({data_set});
  Table table("collect", "collect over the lines of " + data_set + ", grouped by batch, one process",
              {"keys, utility, row order", "count and sum ms", "collect ms", "ratio"});
  struct Keys {
    std::string name;
    std::string columns;
    std::vector<std::string> utilities;
  };
  const std::vector<Keys> all_keys{
      {"int", "basket, item", {"int", "numeric"}},
      {"text", "basket::text, item::text", {"int", "numeric"}},
      {"text with a prefix", "'INV-2024-' || basket AS basket, 'SKU-' || 100000 + item AS item", {"int"}},
      {"uuid", "md5(basket::text)::uuid AS basket, md5(item::text)::uuid AS item", {"int"}}};
  for (const auto& [keys, columns, utilities] : all_keys) {
    for (const std::string& utility : utilities) {
      for (const bool shuffled : {false, true}) {
        store("typed_lines",
              std::format("SELECT batch, {}, {} AS utility FROM {} lines {}", columns,
                          utility == "int" ? "utility" : "utility * 0.01", data_set,
                          shuffled ? "ORDER BY hashint8(lines.basket * 100000::bigint + lines.item)" : ""));
        const auto by_batch = [](const std::string& outer, const std::string& inner) {
          return std::format("SELECT {} FROM (SELECT {} FROM typed_lines GROUP BY batch) batches", outer,
                             inner);
        };
        const std::string collect = "itemsets.collect(basket, item, utility) AS baskets";
        const Measurement scan =
            measure(by_batch("trim_scale(sum(sum)), sum(count)", "count(*), sum(utility)"), one_thread);
        const Measurement ours = measure(by_batch("count(baskets)", collect), one_thread);
        require_same(database()
                         .execute(by_batch("trim_scale(sum((itemsets.describe(baskets)).utility))", collect))
                         .text(),
                     scan.answer, "the collected utility");
        table.add({std::format("{}, {}, {}", keys, utility, shuffled ? "shuffled" : "by basket"),
                   milliseconds(scan.seconds), milliseconds(ours.seconds),
                   at_most(shuffled ? 2.5 : 1.5, ours.seconds / scan.seconds)});
      }
    }
  }
  table.publish("Both queries scan the same table.");
}

void mine_small_groups() {
  const std::string data_set = full_or_trial("chain", "retail");
  const int groups = full_or_trial(100'000, 300);
  load({data_set});
  store("grouped_lines", std::format("SELECT (basket - 1) / 3 AS customer, * FROM ({}) lines",
                                     lines_between(data_set, 1, groups * 3)));
  const auto per_group = [](const std::string& aggregate) {
    return measure(std::format("SELECT sum(cardinality(result)) "
                               "FROM (SELECT {} AS result FROM grouped_lines GROUP BY customer) groups",
                               aggregate),
                   one_thread + "SET work_mem = '4MB';");
  };
  const Measurement arrays = per_group("array_agg((basket, item, utility))");
  const Measurement items = per_group("array_agg(item)");

  Table table("groups", std::format("{} groups of three baskets, one process, work_mem = 4 MB", groups),
              {"aggregate", "ms", "ratio", "peak MB"});
  table.add(
      {"array_agg of the three columns", milliseconds(arrays.seconds), "1", figure(arrays.peak_megabytes)});
  table.add({"array_agg of the item alone", milliseconds(items.seconds),
             figure(items.seconds / arrays.seconds), figure(items.peak_megabytes)});
  for (const int k : {1, 3, 10}) {
    const std::string aggregate = std::format("itemsets.top_k_agg(basket, item, utility, {})", k);
    const std::string sample = "FROM grouped_lines WHERE customer < 300 GROUP BY customer";
    require_same(
        digest_of(std::format("SELECT (unnest({})).* {}", aggregate, sample)),
        digest_of(std::format("SELECT top.* FROM (SELECT itemsets.collect(basket, item, utility) {}) "
                              "groups (baskets), itemsets.top_k(baskets, {}) top",
                              sample, k)),
        "top_k_agg");
    const Measurement ours = per_group(aggregate);
    table.add({std::format("top_k_agg, k = {}", k), milliseconds(ours.seconds),
               at_most(3, ours.seconds / arrays.seconds), figure(ours.peak_megabytes)});
  }
  table.publish("The baskets are the first of " + data_set + ".");
}

}  // namespace itemsets::bench
