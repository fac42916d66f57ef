// Whether the bundles of one period still sell together in the next, and none is found where there is none.
#include <format>
#include <random>
#include <set>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {
namespace {

constexpr int sets_asked_for = 20;

struct Verdict {
  double sets = 0;
  double items = 0;
  double hold = 0;
  double excess = 0;
};

// Adds what the sets of a query earn in the table `later`.
void judge(const std::string& sets, Verdict& verdict) {
  store("chosen", "SELECT rank, items FROM (" + sets + ") sets");
  const client::Result counts = database().execute(R"(
      SELECT count(*), (SELECT count(DISTINCT item) FROM chosen, unnest(items) item),
             count(*) FILTER (WHERE support >= 3 AND affinity >= 1.5)
      FROM later, chosen, itemsets.measure(baskets, items))");
  verdict.sets += counts.number(0, 0);
  verdict.items += counts.number(0, 1);
  verdict.hold += counts.number(0, 2);

  database().execute("CREATE TEMP TABLE spent (basket text, item text)");
  for (int rank = 1; rank <= counts.integer(); ++rank) {
    const client::Result excess = database().execute(R"(
        WITH fresh AS (
          SELECT basket, items, utility FROM later, chosen, itemsets.baskets_with(baskets, items)
          WHERE rank = $1 AND basket NOT IN (SELECT basket FROM spent, chosen WHERE rank = $1 AND item = ANY (items))
        ), spending AS (INSERT INTO spent SELECT basket, unnest(items) FROM fresh)
        SELECT coalesce((SELECT sum(utility) FROM fresh) * (1 - 1 / nullif(affinity, 0)), 0)
        FROM later, chosen, itemsets.measure(baskets, items) WHERE rank = $1)",
                                                     {std::to_string(rank)});
    verdict.excess += excess.number();
  }
  database().execute("DROP TABLE spent");
}

// Two queries of (basket, item, utility).
struct Periods {
  std::string earlier;
  std::string later;
};

struct Trial {
  std::string name;
  std::vector<Periods> periods;
  // What a plainer method reaches: a Poisson test, and greedy picks by the excess.
  double hold_to_match;
  double excess_to_match;
};

std::string online_retail_days(int first, int count) {
  return std::format(
      "SELECT basket, item, utility FROM online_retail "
      "WHERE batch - date '2010-12-01' BETWEEN {} AND {}",
      first, first + count - 1);
}

// Twelve, four weeks apart.
std::vector<Periods> online_retail_periods(int first_day, int days) {
  std::vector<Periods> periods;
  for (int period = 0; period < full_or_trial(12, 1); ++period) {
    const int first = first_day + 28 * period;
    periods.push_back({online_retail_days(first, days), online_retail_days(first + days, days)});
  }
  return periods;
}

std::vector<Periods> halves_of(const std::string& data_set) {
  const int half = database().execute("SELECT max(basket) / 2 FROM " + data_set).integer();
  const int size = full_or_trial(half, 2000);
  return {{lines_between(data_set, 1, size), lines_between(data_set, size + 1, 2 * size)}};
}

void judge_on_later_sales() {
  const std::vector<Trial> trials{{"Online Retail, 28 days", online_retail_periods(0, 28), 19.3, 36'573},
                                  {"Online Retail, 7 days", online_retail_periods(42, 7), 15.4, 6040},
                                  {"retail, halves", halves_of("retail"), 17, 240'973},
                                  {"fruithut, halves", halves_of("fruithut"), 18, 52'048}};
  Table table("bundle_quality", "20 sets of one period, judged in the next",
              {"data", "top_k: items", "top_k: hold", "top_k: excess", "bundles: rows", "bundles: items",
               "bundles: hold", "bundles: excess", "times top_k's"});
  for (const Trial& trial : trials) {
    Verdict top;
    Verdict bundles;
    for (const Periods& periods : trial.periods) {
      store("later", std::format("SELECT itemsets.collect(basket, item, utility) AS baskets FROM ({}) lines",
                                 periods.later));
      const std::string value = store_value(periods.earlier);
      judge(call("top_k", value, std::format("{}, 2, 4, 5", sets_asked_for)), top);
      judge(call("bundles", value, std::to_string(sets_asked_for)), bundles);
    }
    const auto mean = [&](double sum) { return sum / static_cast<double>(trial.periods.size()); };
    table.add({trial.name, figure(mean(top.items)), figure(mean(top.hold)), figure(mean(top.excess)),
               figure(mean(bundles.sets)), figure(mean(bundles.items)),
               at_least(trial.hold_to_match, mean(bundles.hold)),
               at_least(trial.excess_to_match, mean(bundles.excess)),
               at_least(2.2, bundles.excess / top.excess)});
  }
  table.publish(
      "A set holds if it is in at least 3 baskets of the next period, and has an affinity of at least 1.5 "
      "there. "
      "Excess is its utility there times (1 - 1 / affinity), in the baskets where no higher rank has taken "
      "one "
      "of its lines. top_k has the limits that bundles has by default. Online Retail: means of 12 periods.");
}

// Swaps items between baskets at random, which keeps every basket's size and every item's support.
std::string shuffled(const std::string& lines) {
  const client::Result rows = database().execute(std::format(
      "SELECT dense_rank() OVER (ORDER BY basket), dense_rank() OVER (ORDER BY item), sum(utility) "
      "FROM ({}) lines GROUP BY basket, item ORDER BY 1, 2",
      lines));
  std::vector<int64_t> baskets;
  std::vector<int64_t> items;
  std::set<std::pair<int64_t, int64_t>> held;
  for (int row = 0; row < rows.rows(); ++row)
    held.emplace(baskets.emplace_back(rows.integer(row, 0)), items.emplace_back(rows.integer(row, 1)));

  // Enough that hardly a line stays where it was.
  constexpr std::size_t swaps_per_line = 10;
  std::mt19937_64 random;
  for (std::size_t swap = 0; swap < swaps_per_line * items.size(); ++swap) {
    const std::size_t one = random() % items.size();
    const std::size_t other = random() % items.size();
    if (held.contains({baskets[one], items[other]}) || held.contains({baskets[other], items[one]})) continue;
    for (const std::size_t line : {one, other}) held.erase({baskets[line], items[line]});
    std::swap(baskets[one], baskets[other]);
    for (const std::size_t line : {one, other}) held.emplace(baskets[line], items[line]);
  }

  std::string text;
  for (int row = 0; row < rows.rows(); ++row)
    text += std::format("{}\t{}\t{}\n", baskets[row], items[row], rows.text(row, 2));
  store("shuffled", "SELECT 0 AS basket, 0 AS item, 0.0 AS utility LIMIT 0");
  database().copy_in("COPY shuffled FROM STDIN", text);
  return "TABLE shuffled";
}

// A month of a made-up cafe. Coffee is in half of the baskets, and three things mostly go with it.
std::string cafe() {
  return "TABLE " + store("cafe", R"(
      WITH menu (item, utility, percent_with_coffee, percent_without) AS (
        VALUES ('croissant', 2.5, 20, 4), ('toast', 3, 12, 3), ('cookie', 1.5, 12, 3), ('tea', 2.5, 3, 35),
               ('bread', 4, 15, 40), ('juice', 3, 2, 12), ('soup', 6, 5, 10), ('cake', 4, 10, 12),
               ('coffee', 3, 100, 0))
      SELECT basket, item, utility FROM generate_series(1, 2000) basket, menu
      WHERE abs(hashtext(basket || item) % 100) <
            CASE WHEN basket % 2 = 0 THEN percent_with_coffee ELSE percent_without END)");
}

void count_bundles_of_chance() {
  const auto count_in = [](const std::string& lines) {
    return database().execute(call("bundles", store_value(lines), std::to_string(sets_asked_for))).rows();
  };
  const int baskets = full_or_trial(10'000, 500);
  const std::vector<std::pair<std::string, std::string>> windows{
      {"Online Retail, a week of March", online_retail_days(96, 7)},
      {"Online Retail, a week of November", online_retail_days(341, 7)},
      {"Online Retail, 28 days of June", online_retail_days(182, full_or_trial(28, 2))},
      {"Online Retail, 28 days of November", online_retail_days(335, full_or_trial(28, 2))},
      {std::format("retail, {} baskets", baskets), lines_between("retail", 1, baskets)},
      {std::format("fruithut, {} baskets", 3 * baskets), lines_between("fruithut", 1, 3 * baskets)},
      {"a made-up cafe", cafe()}};
  Table table("bundle_chance", "Bundles found, of 20 asked for", {"data", "as sold", "shuffled"});
  for (const auto& [name, lines] : windows) {
    const int real = count_in(lines);
    const int by_chance = count_in(shuffled(lines));
    table.add({name, real > 1 ? real : missed(std::to_string(real)),
               by_chance <= 1 ? by_chance : missed(std::to_string(by_chance))});
  }
  table.publish("Shuffling swaps items between baskets, and keeps every basket's size and item's support.");
}

}  // namespace

void judge_bundles() {
  load({"online_retail", "retail", "fruithut"});
  judge_on_later_sales();
  count_bundles_of_chance();
}

}  // namespace itemsets::bench
