// The size of values, plain and with links.
#include <format>

#include "bench/sections/sections.hpp"
#include "bench/support/chart.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

const std::string link_saving =
    "What the links save is the sum over itemsets.item_list. It is counted before the value is packed, which "
    "would find much of the same repetition. Beyond packing is what they save against a value packed without "
    "links.";

struct Sizes {
  double lines;
  double plain_bytes;
  double compressed_bytes;
  double saved_by_links;
  double saved_beyond_packing;
  double seconds;
};

Sizes compress_and_check(const std::string& lines, const std::string& arguments) {
  const std::string plain = store_value(lines, arguments);
  const double seconds =
      seconds_of([&] { store("compressed", std::format("SELECT itemsets.compress({})", plain)); });
  const auto checksum = [](const std::string& value) {
    return database()
        .execute(
            std::format("SELECT (count(*), sum(hashtext(line::text))) FROM itemsets.lines({}) line", value))
        .text();
  };
  require_same(checksum("(TABLE compressed)"), checksum(plain), "the lines of the compressed value");
  const client::Result sizes = database().execute(
      std::format("SELECT before.line_count, before.bytes, after.bytes, "
                  "(SELECT coalesce(sum(saved_bytes), 0) FROM itemsets.item_list((TABLE compressed))), "
                  "unlinked.bytes - after.bytes "
                  "FROM itemsets.describe({0}) before, itemsets.describe((TABLE compressed)) after, "
                  "itemsets.describe(itemsets.compress({0}, NULL)) unlinked",
                  plain));
  return {sizes.number(0, 0), sizes.number(0, 1), sizes.number(0, 2),
          sizes.number(0, 3), sizes.number(0, 4), seconds};
}

}  // namespace

void compress_values() {
  Table table("compression", "Bytes a line, keys and item names included",
              {"data", "lines", "plain", "compressed", "compressed / plain", "saved by the links",
               "beyond packing", "compress ms"});
  const auto add = [&](const std::string& data_set, bool utilities, std::optional<double> target) {
    load({data_set});
    const Sizes sizes = compress_and_check(lines_between(data_set, 1, full_or_trial(1'000'000, 300)),
                                           utilities ? "basket, item, utility" : "basket, item");
    const double per_line = sizes.compressed_bytes / sizes.lines;
    table.add(
        {data_set + (utilities ? "" : " without utilities"), static_cast<int>(sizes.lines),
         figure(sizes.plain_bytes / sizes.lines), target ? at_most(*target, per_line) : figure(per_line),
         at_most(1, sizes.compressed_bytes / sizes.plain_bytes), figure(sizes.saved_by_links / sizes.lines),
         figure(sizes.saved_beyond_packing / sizes.lines), milliseconds(sizes.seconds)});
  };
  add("online_retail", true, 2.8);
  add("mushroom", false, 0.3);
  add("mushroom", true, std::nullopt);
  add("chess", false, std::nullopt);
  add("retail", true, std::nullopt);
  table.publish(link_saving);
}

void save_bytes_by_window_size() {
  const std::vector<int> sizes =
      full_or_trial(std::vector{1, 10, 100, 1000, 5000, 10'000, 20'000, 50'000}, std::vector{1, 10, 100});
  load({"retail", "mushroom"});
  store("synthetic_in_order", std::format(R"(
      SELECT basket AS position, basket, item, 1 AS utility FROM generate_series(1, {}) basket,
        LATERAL (SELECT item FROM generate_series(1, 200) item ORDER BY hashint4(basket * 200 + item) LIMIT 10) items)",
                                          sizes.back()));
  Table table("savings", "Bytes saved against window size",
              {"data", "baskets", "plain bytes", "saved by the links", "beyond packing", "saved in all"});
  std::vector<Panel> panels;
  for (const std::string data_set : {"synthetic", "retail", "mushroom"}) {
    const auto available =
        database().execute("SELECT max(position) FROM " + data_set + "_in_order").integer();
    Panel panel{data_set, {{"by the links", {}}, {"in all", {}}}};
    for (const int baskets : sizes) {
      if (baskets > available) break;
      const Sizes found = compress_and_check(lines_between(data_set, 1, baskets), "basket, item");
      const double saved = found.plain_bytes - found.compressed_bytes;
      table.add({data_set, baskets, static_cast<int>(found.plain_bytes),
                 static_cast<int>(found.saved_by_links), static_cast<int>(found.saved_beyond_packing),
                 static_cast<int>(saved)});
      panel.series[0].points.emplace_back(baskets, found.saved_by_links / 1000);
      panel.series[1].points.emplace_back(baskets, saved / 1000);
    }
    panels.push_back(panel);
  }
  table.publish(
      "The first window of each size, without utilities. A synthetic basket holds 10 of 200 items, drawn "
      "uniformly, as in the paper on closed itemsets. " +
      link_saving);
  draw_chart("savings", {"baskets in the window", "kilobytes saved", "x"}, panels);
}

}  // namespace itemsets::bench
