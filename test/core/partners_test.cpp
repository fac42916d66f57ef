#include "core/partners/partners.hpp"

#include <gtest/gtest.h>

#include "core/partners/recommender.hpp"
#include "core/till_roll.hpp"
#include "core/topk/request.hpp"

namespace itemsets::testing {
namespace {

// As docs/recommendations.md gives it.
double documented_score(const TillRoll& roll, int64_t item, int64_t partner) {
  const auto weight_of = [](size_t size) { return 3.0 / static_cast<double>(size + 1); };
  double weight = 0;
  for (const auto* basket : roll.holding({item, partner})) weight += weight_of(basket->size());
  double all_weight = 0;
  double lines = 0;
  for (const auto& [key, basket] : roll.baskets) {
    all_weight += weight_of(basket.size()) * static_cast<double>(basket.size() * (basket.size() - 1));
    lines += static_cast<double>(basket.size());
  }
  const double own = roll.support({item});
  const double other = roll.support({partner});
  const double both = roll.support({item, partner});
  const double by_chance = all_weight * (own / lines) * (other / lines);
  const double overlap = both / (own + other - both + 20);
  return weight / (own + 20) * weight / (weight + by_chance) * (1 + 8 * overlap) / 9;
}

double median_earnings(const TillRoll& roll, int64_t item) {
  std::vector<Utility> earned;
  for (const auto* basket : roll.holding({item})) earned.push_back(basket->at(item));
  std::ranges::sort(earned);
  return static_cast<double>(earned[(earned.size() - 1) / 2] + earned[earned.size() / 2]) / 2;
}

// By item and partner. Rankings are checked with these, since rounding decides between near ties.
using Scores = std::map<std::pair<int64_t, int64_t>, double>;

Scores checked_scores(const Lines& lines, const WrittenItems& excluding) {
  const TillRoll roll(lines, excluding);
  const PartnersAnswer all = find_partners(batch_of(lines), {.k = no_count_limit, .excluding = excluding});
  Scores scores;
  for (ItemId item = 0; item < all.partners.size(); ++item) {
    for (const Partner& partner : all.partners[item]) {
      const std::pair pair(roll.items[item], roll.items[partner.item]);
      EXPECT_NEAR(partner.score, documented_score(roll, pair.first, pair.second), 1e-12);
      scores[pair] = partner.score;
    }
  }
  return scores;
}

// The partner, score, support, confidence, lift and utility.
using PartnerRow = std::tuple<int64_t, double, Count, double, double, Utility>;

std::vector<PartnerRow> expected_partners(const TillRoll& roll, const Scores& scores, int64_t item,
                                          const PartnersRequest& request) {
  std::map<std::tuple<double, Count, int64_t>, PartnerRow, std::greater<>> ranked;
  for (const int64_t partner : roll.items) {
    const Items pair{item, partner};
    const double both = roll.support(pair);
    if (partner == item || roll.support(pair) < request.min_support || !allows(request.among, partner))
      continue;
    double score = scores.at({item, partner});
    if (request.rank_by == PartnerRanking::utility) score *= median_earnings(roll, partner);
    const double lift =
        both * static_cast<double>(roll.baskets.size()) / (roll.support({item}) * roll.support({partner}));
    const double merit = request.rank_by == PartnerRanking::support ? both
                         : request.rank_by == PartnerRanking::lift  ? lift
                                                                    : score;
    ranked[{merit, roll.support({partner}), -partner}] = {
        partner, score, both, both / roll.support({item}), lift, roll.utility(pair, pair)};
  }
  std::vector<PartnerRow> rows;
  for (const auto& [merit, row] : ranked)
    if (rows.size() < request.k) rows.push_back(row);
  return rows;
}

std::vector<Suggestion> expected_suggestions(const TillRoll& roll, const Scores& scores,
                                             const CartRequest& request) {
  std::vector<ItemId> best_first(roll.items.size());
  std::ranges::iota(best_first, 0);
  std::ranges::stable_sort(best_first, std::greater(),
                           [&](ItemId id) { return roll.support({roll.items[id]}); });
  std::vector<Suggestion> suggestions;
  for (const ItemId id : best_first) {
    const int64_t item = roll.items[id];
    if (lists(request.cart, item) || lists(request.excluding, item) || !allows(request.among, item)) continue;
    Suggestion suggestion{id, 0, std::nullopt};
    double highest = 0;
    for (const ItemId own : best_first) {
      const auto found = scores.find({roll.items[own], item});
      if (found == scores.end() || !lists(request.cart, roll.items[own])) continue;
      suggestion.score += found->second;
      if (found->second > highest) suggestion.because = own;
      highest = std::max(highest, found->second);
    }
    if (request.by_utility) suggestion.score *= median_earnings(roll, item);
    suggestions.push_back(suggestion);
  }
  std::ranges::stable_sort(suggestions, std::greater(), &Suggestion::score);
  if (suggestions.size() > request.k) suggestions.resize(request.k);
  return suggestions;
}

uint64_t random_k(Random& random) { return chance(random, 15) ? no_count_limit : between(random, 0, 6); }

CartRequest random_cart(Random& random, const Shop& shop) {
  return {random_items(random, shop, 70), random_k(random), chance(random, 40), random_choice(random, shop),
          random_items(random, shop, 20)};
}

TEST(Partners, EqualBruteForce) {
  for (int seed = 0; seed < cases(300); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Shop shop = random_shop(random, 10);
    const Lines lines = random_lines(random, shop, between(random, 1, 30));
    const PartnersRequest request{.k = random_k(random),
                                  .min_support = chance(random, 60) ? 1U : between(random, 2, 6),
                                  .rank_by = static_cast<PartnerRanking>(between(random, 0, 3)),
                                  .among = random_choice(random, shop),
                                  .excluding = random_items(random, shop, 20)};
    const TillRoll roll(lines, request.excluding);
    const Scores scores = checked_scores(lines, request.excluding);
    const PartnersAnswer answer = find_partners(batch_of(lines), request);
    ASSERT_EQ(answer.partners.size(), roll.items.size());
    for (ItemId item = 0; item < roll.items.size(); ++item) {
      std::vector<PartnerRow> rows;
      for (const Partner& found : answer.partners[item])
        rows.emplace_back(roll.items[found.item], found.score, found.support, found.confidence, found.lift,
                          found.utility);
      ASSERT_EQ(rows, expected_partners(roll, scores, roll.items[item], request));
    }
  }
}

TEST(Partners, ScoresDependOnNeitherTheOrderOfBasketsNorThreads) {
  Random random(1);
  Lines lines = random_lines(random, {60, 40, -5, 20}, 2500);
  const auto scores_of = [&](unsigned threads) {
    const WithThreads with(threads);
    std::vector<std::pair<ItemId, double>> scores;
    for (const auto& partners : find_partners(batch_of(lines), {.rank_by = PartnerRanking::utility}).partners)
      for (const Partner& partner : partners) scores.emplace_back(partner.item, partner.score);
    return scores;
  };
  const auto first = scores_of(1);
  ASSERT_EQ(first.size(), 60 * 5);
  for (Line& line : lines) line.basket = -line.basket;
  EXPECT_EQ(scores_of(4), first);
}

TEST(Partners, MemoryGrowsWithTheAnswer) {
  Lines lines;
  for (int item = 0; item < 1500; ++item) lines.push_back({0, item, 1});
  size_t held = 0;
  const MemoryLimit limit(size_t{1} << 20, held);
  EXPECT_EQ(find_partners(batch_of(lines), {}).partners[0].size(), 5);
  EXPECT_EQ(error_of([&] { find_partners(batch_of(lines), {.k = no_count_limit}); }),
            ErrorKind::memory_limit);
}

TEST(Recommend, EqualsBruteForceCartAfterCart) {
  for (int seed = 0; seed < cases(100); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Shop shop = random_shop(random, 10);
    // With the larger number, some items sell enough for their lists to be kept.
    const Lines lines = random_lines(random, shop, between(random, 1, chance(random, 20) ? 150 : 20));
    const TillRoll roll(lines, {});
    const Scores scores = checked_scores(lines, {});
    Recommender recommender(batch_of(lines));
    for (int cart = 0; cart < 6; ++cart) {
      const CartRequest request = random_cart(random, shop);
      ASSERT_TRUE(
          std::ranges::equal(recommender.recommend(request), expected_suggestions(roll, scores, request)));
    }
  }
}

TEST(Recommend, WorksFromListsOfTheBestPartners) {
  for (int seed = 0; seed < cases(100); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Shop shop = random_shop(random, 10);
    const Lines lines = random_lines(random, shop, between(random, 1, 20));
    const TillRoll roll(lines, {});
    const PartnersAnswer stored = find_partners(batch_of(lines), {.k = random_k(random)});
    Scores scores;
    std::vector<std::vector<ScoredPartner>> lists(roll.items.size());
    for (ItemId item = 0; item < lists.size(); ++item) {
      for (const Partner& partner : stored.partners[item]) {
        lists[item].push_back({partner.item, partner.score});
        scores[{roll.items[item], roll.items[partner.item]}] = partner.score;
      }
    }
    const CartRequest request = random_cart(random, shop);
    const auto list_of = [&](ItemId item) { return std::span<const ScoredPartner>(lists[item]); };
    ASSERT_TRUE(std::ranges::equal(rank_for_cart(stored.catalogue, list_of, request),
                                   expected_suggestions(roll, scores, request)));
  }
}

}  // namespace
}  // namespace itemsets::testing
