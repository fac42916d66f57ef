// How often recommend names an item that was hidden from a later basket.
#include <algorithm>
#include <format>
#include <map>
#include <random>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/recommenders.hpp"
#include "bench/support/report.hpp"
#include "bench/support/settings.hpp"

namespace itemsets::bench {
namespace {

constexpr int suggestion_count = 5;
constexpr std::size_t largest_cart = 5;

struct CartTrial {
  int hidden;
  Basket cart;
};

// Makes the table `numbered`, of the lines whose items occur in the first four fifths of the baskets.
void split(const std::string& data_set) {
  load({data_set});
  store("numbered", std::format(R"(
      WITH lines AS (SELECT * FROM {}_in_order WHERE position <= {}),
           marked AS (SELECT *, position <= (SELECT max(position) * 4 / 5 FROM lines) AS is_early FROM lines),
           known AS (SELECT item, row_number() OVER (ORDER BY count(DISTINCT position) DESC, item)::int - 1 AS number
                     FROM marked WHERE is_early GROUP BY item)
      SELECT position, is_early, number, sum(utility) AS utility FROM marked JOIN known USING (item) GROUP BY 1, 2, 3)",
                                data_set, full_or_trial("position", "300")));
}

std::vector<Basket> baskets_where(const std::string& condition) {
  const client::Result lines =
      database().execute("SELECT position, number FROM numbered WHERE " + condition + " ORDER BY 1, 2");
  std::vector<Basket> baskets;
  for (int row = 0; row < lines.rows(); ++row) {
    if (row == 0 || lines.integer(row) != lines.integer(row - 1)) baskets.emplace_back();
    baskets.back().push_back(static_cast<int>(lines.integer(row, 1)));
  }
  return baskets;
}

std::vector<CartTrial> draw_trials(std::vector<Basket> baskets) {
  std::mt19937_64 random(1);
  std::vector<CartTrial> trials;
  for (Basket& basket : baskets) {
    if (basket.size() < 2) continue;
    std::ranges::shuffle(basket, random);
    basket.resize(std::min(basket.size(), largest_cart + 1));
    trials.push_back({basket[0], Basket(basket.begin() + 1, basket.end())});
  }
  return trials;
}

double our_hits(const std::vector<CartTrial>& trials) {
  std::string rows;
  for (const CartTrial& trial : trials) rows += std::format("{}\t{{{:n}}}\n", trial.hidden, trial.cart);
  database().execute("DROP TABLE IF EXISTS trials; CREATE TABLE trials (hidden text, cart int[])");
  database().copy_in("COPY trials FROM STDIN", rows);
  store("learnt", "SELECT itemsets.collect(position, number, utility) FROM numbered WHERE is_early");
  return database()
      .execute(
          std::format("SELECT count(*) FROM trials, itemsets.recommend((TABLE learnt), cart::text[], {}) "
                      "WHERE item = hidden",
                      suggestion_count))
      .number();
}

// For a method with a setting, at the value that does best on these very trials.
std::map<std::string, double> rivals_hits(const std::vector<CartTrial>& trials) {
  const auto item_count =
      static_cast<int>(database().execute("SELECT max(number) + 1 FROM numbered").integer());
  std::map<std::string, double> hits;
  for (const RivalMethod& method : train_rivals(baskets_where("is_early"), item_count)) {
    if (!method.add_scores) continue;
    const auto is_hit = [&](const CartTrial& trial) {
      return method.suggests(trial.hidden, trial.cart, item_count, suggestion_count);
    };
    hits[method.name] = std::max<double>(hits[method.name], std::ranges::count_if(trials, is_hit));
  }
  return hits;
}

}  // namespace

void judge_recommendations() {
  const std::vector<std::string> rivals{"best sellers", "summed confidence", "cosine neighbours",
                                        "weighted confidence", "EASE"};
  std::vector<Cell> columns{"data", "carts"};
  columns.append_range(rivals);
  columns.append_range(std::vector<Cell>{"recommend", "over the best other"});
  Table table("cart_judge", "The share of carts whose hidden item is among five suggestions", columns);
  for (const std::string data_set : {"online_retail", "fruithut", "retail"}) {
    split(data_set);
    const std::vector<CartTrial> trials = draw_trials(baskets_where("NOT is_early"));
    const auto share = [&](double hits) {
      return std::format("{:.4f}", hits / static_cast<double>(trials.size()));
    };
    const std::map<std::string, double> theirs = rivals_hits(trials);
    std::vector<Cell> row{data_set, static_cast<int>(trials.size())};
    double best = 1;
    for (const std::string& rival : rivals) {
      row.emplace_back(theirs.contains(rival) ? share(theirs.at(rival)) : "too large");
      if (theirs.contains(rival)) best = std::max(best, theirs.at(rival));
    }
    const double ours = our_hits(trials);
    row.append_range(std::vector<Cell>{share(ours), at_least(1, ours / best)});
    table.add(row);
  }
  table.publish(
      "Each method learns from the first four fifths of the baskets. From every later basket one known item "
      "is "
      "hidden at random, and up to five others are the cart. Weighted confidence gives a basket the weight "
      "1 / (size - 1), and divides by the item's support + 10. EASE has the best of four penalties for each "
      "data set.");
}

}  // namespace itemsets::bench
