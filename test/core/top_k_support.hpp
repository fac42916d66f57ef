// Random requests, and ways to answer them.
#pragma once

#include "core/top_k_reference.hpp"

namespace itemsets::testing {

inline Scope sized(uint32_t min_size, uint32_t max_size) {
  return {Algorithm::engine, min_size, max_size, {}, {}};
}

inline Scope random_scope(Random& random, int items) {
  Scope scope;
  if (chance(random, 40)) scope.min_size = between(random, 1, 4);
  if (chance(random, 40)) scope.max_size = scope.min_size + between(random, 0, 3);
  while (chance(random, 20)) scope.containing.push_back(std::to_string(between(random, 0, items)));
  while (chance(random, 20)) scope.excluding.push_back(std::to_string(between(random, 0, items)));
  return scope;
}

inline Goal random_goal(Random& random) {
  Goal goal;
  goal.k = chance(random, 5) ? no_count_limit : between(random, 0, chance(random, 70) ? 8 : 60);
  if (chance(random, 30)) goal.min_support = between(random, 1, 5);
  if (chance(random, 20)) goal.min_utility = between(random, 1, 200);
  goal.closed = chance(random, 25);
  goal.with_ties = chance(random, 25);
  return goal;
}

inline std::vector<Found> mined(Miner& miner, const std::vector<Lines>& parts, const Scope& scope,
                                const Goal& goal) {
  const Bytes bytes = value_of(parts);
  miner.load(Value(bytes), scope);
  return found_in(miner.search(goal));
}

inline std::vector<Found> mined(const Lines& lines, const Scope& scope, const Goal& goal) {
  Miner miner;
  return mined(miner, {lines}, scope, goal);
}

// Mostly short baskets from a catalogue too wide for a dense table.
inline Lines wide_lines(Random& random, const Shop& shop, int baskets, int first_basket, int longest) {
  Lines lines;
  for (int basket = first_basket; basket < first_basket + baskets; ++basket)
    for (int line = between(random, 1, chance(random, 20) ? longest : 5); line > 0; --line)
      lines.push_back({basket, between(random, 0, between(random, 0, shop.items)),
                       between(random, shop.lowest_utility, shop.highest_utility)});
  return lines;
}

inline std::vector<Found> by_brute_force(const Lines& lines, const Scope& scope, const Goal& goal) {
  return BruteForce(lines, scope, goal).found();
}

inline std::vector<Found> by_published_search(const Lines& lines, Scope scope, const Goal& goal) {
  scope.algorithm = Algorithm::vert_naive;
  return mined(lines, scope, goal);
}

}  // namespace itemsets::testing
