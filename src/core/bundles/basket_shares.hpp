#pragma once

#include <algorithm>
#include <optional>
#include <tuple>

#include "core/baskets/utility.hpp"

namespace itemsets {

// How far an itemset rests on one basket. A loss counts by its size, so that the share stays within 0 and 1.
class BasketShares {
 public:
  // Takes the itemset's utility in one basket.
  void add(Utility utility) {
    largest_ = std::max(largest_, magnitude(utility));
    sum_ += magnitude(utility);
  }

  void add(const BasketShares& others) {
    largest_ = std::max(largest_, others.largest_);
    sum_ += others.sum_;
  }
  auto fields(this auto& self) { return std::tie(self.largest_, self.sum_); }

  // Nothing if the itemset neither earned nor lost in any basket.
  std::optional<double> largest() const {
    if (sum_ == 0) return std::nullopt;
    return static_cast<double>(largest_) / static_cast<double>(sum_);
  }

 private:
  uint64_t largest_ = 0;
  uint64_t sum_ = 0;
};

}  // namespace itemsets
