#include "core/rules/rules.hpp"

#include <gtest/gtest.h>

#include "core/targets.hpp"
#include "core/till_roll.hpp"

namespace itemsets::testing {
namespace {

// The antecedent and consequent; the supports of the rule and of those two; its utility and the consequent's.
using RuleRow = std::tuple<Items, int64_t, Count, Count, Count, Utility, Utility>;

Items with_item(Items items, int64_t item) {
  items.insert(std::ranges::lower_bound(items, item), item);
  return items;
}

// Each ratio is one division of small integers, so doubles compare as the fractions do.
std::vector<RuleRow> expected_rules(const TillRoll& roll, const RulesRequest& request) {
  const std::map<Items, Count> supports = roll.all_supports();
  std::map<std::tuple<double, int64_t, Utility, size_t, Items, int64_t>, RuleRow> ranked;
  for (const auto& [items, support] : supports) {
    if (items.size() < 2 || items.size() > request.max_size || support < request.min_support) continue;
    for (const int64_t consequent : items) {
      Items antecedent = items;
      std::erase(antecedent, consequent);
      const auto confidence_of = [&](const Items& part) {
        return static_cast<double>(supports.at(with_item(part, consequent))) / supports.at(part);
      };
      const double confidence = confidence_of(antecedent);
      const double lift = static_cast<double>(support * roll.baskets.size()) /
                          (supports.at(antecedent) * supports.at({consequent}));
      const auto is_rival = [&](const Items& part) {
        return part != antecedent && confidence_of(part) >= confidence;
      };
      if (confidence < request.min_confidence.value() || lift < request.min_lift.value() ||
          !allows_any(request.antecedent_any, antecedent) || !allows(request.consequent_any, consequent) ||
          (!request.with_redundant && std::ranges::any_of(subsets_of(antecedent), is_rival)))
        continue;
      const Utility earned = roll.utility({consequent}, items);
      const std::array merits{static_cast<double>(earned), static_cast<double>(support), confidence, lift};
      ranked[{-merits[std::to_underlying(request.rank_by)], -int64_t{support}, -earned, items.size(),
              antecedent, consequent}] = {antecedent,
                                          consequent,
                                          support,
                                          supports.at(antecedent),
                                          supports.at({consequent}),
                                          roll.utility(items, items),
                                          earned};
    }
  }
  std::vector<RuleRow> rows;
  std::map<int64_t, uint64_t> seen;  // by consequent
  for (const auto& [standing, row] : ranked)
    if (request.k == no_count_limit ||
        (++seen[std::get<1>(row)] <= request.per_consequent && rows.size() < request.k))
      rows.push_back(row);
  return rows;
}

std::vector<RuleRow> found_rules(const Lines& lines, const RulesRequest& request) {
  const TillRoll roll(lines, {});
  std::vector<RuleRow> rows;
  for (const Rule& rule : find_rules(batch_of(lines), request).rules)
    rows.emplace_back(roll.named(rule.antecedent()), roll.items[rule.consequent], rule.support,
                      rule.antecedent_support, rule.consequent_support, rule.utility,
                      rule.consequent_utility);
  return rows;
}

RulesRequest random_rules_request(Random& random, const Shop& shop) {
  RulesRequest request;
  request.k = chance(random, 20) ? no_count_limit : between(random, 0, chance(random, 50) ? 8 : 120);
  request.min_support = chance(random, 50) ? 1 : between(random, 2, 5);
  if (chance(random, 40)) request.min_confidence = {static_cast<uint64_t>(between(random, 1, 6)), 6};
  if (chance(random, 25)) request.min_lift = {static_cast<uint64_t>(between(random, 2, 8)), 4};
  request.max_size = chance(random, 40) ? no_size_limit : between(random, 2, 5);
  request.antecedent_any = random_choice(random, shop);
  request.consequent_any = random_choice(random, shop);
  request.rank_by = static_cast<RuleRanking>(between(random, 0, 3));
  request.per_consequent = chance(random, 40) ? no_count_limit : between(random, 0, 8);
  request.with_redundant = chance(random, 35);
  return request;
}

void check_random_rules(int count) {
  for (int seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto [shop, lines] = random_sales(random);
    const RulesRequest request = random_rules_request(random, shop);
    ASSERT_EQ(found_rules(lines, request), expected_rules(TillRoll(lines, {}), request));
  }
}

TEST(Rules, EqualBruteForce) { check_random_rules(cases(800)); }

TEST(Rules, AreTheSameWithEveryInstructionSet) {
  on_each_target([] { check_random_rules(cases(40)); });
}

TEST(Rules, ThreadsChangeNothing) {
  Random random(1);
  const Lines lines = random_lines(random, {30, 25, -2, 3}, 1500);
  for (int ranking = 0; ranking < 4; ++ranking) {
    for (const uint64_t k : {uint64_t{60}, no_count_limit}) {
      const RulesRequest request{.k = k, .min_support = 30, .rank_by = static_cast<RuleRanking>(ranking)};
      const std::vector<RuleRow> alone = found_rules(lines, request);
      ASSERT_GE(alone.size(), 60);
      const WithThreads threads(4);
      ASSERT_EQ(found_rules(lines, request), alone);
    }
  }
}

TEST(Rules, SettleTheTiesOfIdenticalHugeBaskets) {
  Lines lines{{9, 1000, 1}};
  for (int basket = 0; basket < 5; ++basket)
    for (int item = 0; item < 300; ++item) lines.push_back({basket, item, 1});
  for (int ranking = 0; ranking < 4; ++ranking) {
    const RulesRequest request{.k = 2,
                               .max_size = no_size_limit,
                               .rank_by = static_cast<RuleRanking>(ranking),
                               .with_redundant = true};
    EXPECT_EQ(found_rules(lines, request),
              (std::vector<RuleRow>{{{0}, 1, 5, 5, 5, 10, 5}, {{0}, 2, 5, 5, 5, 10, 5}}));
  }
  EXPECT_EQ(found_rules(lines, {.k = no_count_limit, .max_size = no_size_limit}).size(), 300 * 299);
}

}  // namespace
}  // namespace itemsets::testing
