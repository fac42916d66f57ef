// Well-known ways to suggest items for a cart, to set beside ours.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace itemsets::bench {

// Items are numbered from 0, the best seller first.
using Basket = std::vector<int>;

struct RivalMethod {
  std::string name;
  // Adds to each item's score what one item of a cart says for it. Empty if the catalogue is too large.
  std::function<void(int item, std::vector<float>& scores)> add_scores;

  // Ties go to the better seller.
  bool suggests(int wanted, const Basket& cart, int item_count, int places) const;
};

// A method with a setting comes once for each of a few values, under one name.
std::vector<RivalMethod> train_rivals(const std::vector<Basket>& baskets, int item_count);

}  // namespace itemsets::bench
