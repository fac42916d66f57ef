#include "bench/support/recommenders.hpp"

#include <lapacke.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <stdexcept>

namespace itemsets::bench {
namespace {

// EASE inverts a matrix of all pairs of items: 100 MB at this size, and a few seconds.
constexpr int most_items_for_ease = 5000;

struct Pair {
  int partner;
  float support;
  float weight;  // 1 / (size - 1), over its baskets
};

struct PairCounts {
  std::vector<float> supports;
  std::vector<std::vector<Pair>> pairs;  // by item
};

PairCounts count_pairs(const std::vector<Basket>& baskets, int item_count) {
  std::vector<std::vector<const Basket*>> holding(item_count);
  for (const Basket& basket : baskets)
    for (const int item : basket) holding[item].push_back(&basket);
  PairCounts counts;
  for (int item = 0; item < item_count; ++item) {
    std::vector<Pair> pairs(item_count);
    for (const Basket* basket : holding[item]) {
      for (const int partner : *basket) {
        if (partner == item) continue;
        Pair& pair = pairs[partner];
        pair = {partner, pair.support + 1, pair.weight + 1 / static_cast<float>(basket->size() - 1)};
      }
    }
    std::erase_if(pairs, [](const Pair& pair) { return pair.support == 0; });
    counts.supports.push_back(static_cast<float>(holding[item].size()));
    counts.pairs.emplace_back(pairs.begin(), pairs.end());
  }
  return counts;
}

// Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019.
RivalMethod ease(const PairCounts& counts, float penalty) {
  const int size = static_cast<int>(counts.supports.size());
  if (size > most_items_for_ease) return {"EASE", nullptr};
  std::vector<float> matrix(static_cast<std::size_t>(size) * size);
  for (int item = 0; item < size; ++item) {
    matrix[item * size + item] = counts.supports[item] + penalty;
    for (const Pair& pair : counts.pairs[item]) matrix[item * size + pair.partner] = pair.support;
  }
  if (LAPACKE_spotrf(LAPACK_COL_MAJOR, 'L', size, matrix.data(), size) != 0 ||
      LAPACKE_spotri(LAPACK_COL_MAJOR, 'L', size, matrix.data(), size) != 0)
    throw std::runtime_error("EASE's matrix has no inverse");
  std::vector<float> weights(matrix.size());
  for (int item = 0; item < size; ++item)
    for (int partner = 0; partner < size; ++partner)
      weights[item * size + partner] = -matrix[std::min(item, partner) * size + std::max(item, partner)] /
                                       matrix[partner * size + partner];
  return {"EASE", [size, weights = std::move(weights)](int item, std::vector<float>& scores) {
            for (int partner = 0; partner < size; ++partner)
              scores[partner] += weights[item * size + partner];
          }};
}

}  // namespace

bool RivalMethod::suggests(int wanted, const Basket& cart, int item_count, int places) const {
  std::vector<float> scores(item_count);
  for (const int item : cart) add_scores(item, scores);
  for (const int item : cart) scores[item] = -std::numeric_limits<float>::infinity();
  int ahead = 0;
  for (int item = 0; item < item_count && ahead < places; ++item)
    ahead += scores[item] > scores[wanted] || (scores[item] == scores[wanted] && item < wanted);
  return ahead < places;
}

std::vector<RivalMethod> train_rivals(const std::vector<Basket>& baskets, int item_count) {
  const auto counts = std::make_shared<const PairCounts>(count_pairs(baskets, item_count));
  const auto summing = [&](auto score_of) {
    return [counts, score_of](int item, std::vector<float>& scores) {
      for (const Pair& pair : counts->pairs[item])
        scores[pair.partner] += score_of(pair, counts->supports[item], counts->supports[pair.partner]);
    };
  };
  std::vector<RivalMethod> methods{
      {"best sellers", [](int /*item*/, std::vector<float>& /*scores*/) {}},
      {"summed confidence",
       summing([](Pair pair, float own, float /*other*/) { return pair.support / own; })},
      {"cosine neighbours",
       summing([](Pair pair, float own, float other) { return pair.support / std::sqrt(own * other); })},
      {"weighted confidence",
       summing([](Pair pair, float own, float /*other*/) { return pair.weight / (own + 10); })}};
  for (const float penalty : {100.0F, 500.0F, 2500.0F, 12'500.0F}) methods.push_back(ease(*counts, penalty));
  return methods;
}

}  // namespace itemsets::bench
