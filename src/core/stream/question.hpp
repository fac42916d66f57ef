// What a stream asks of each window.
#pragma once

#include <functional>

#include "core/closed/statistics.hpp"
#include "core/topk/request.hpp"

namespace itemsets::stream {

struct Question {
  // A decimal number times a whole one, rounded up to at least 1.
  using Scaled = std::function<int64_t(int64_t)>;

  uint64_t meaning = 0;  // a hash of all the rest
  Scope scope;
  Goal goal;  // but for the next two
  Scaled min_utility;
  Scaled min_support_share;
  std::optional<size_t> max_basket_size;

  // The limits that were given, for the views whose defaults are not those of top_k.
  std::optional<uint32_t> min_size;
  std::optional<uint32_t> max_size;
  std::optional<uint64_t> min_support;

  std::optional<uint64_t> stats_min_support;  // nothing turns statistics and events off
  uint64_t exact_closed_limit = 0;
  uint64_t events_k = no_count_limit;
  closed::Threshold closed::Statistics::* events_threshold = &closed::Statistics::mean;

  // Below this, mining a window afresh takes about as long as fetching its reserves.
  size_t least_lines_for_reserves = 20'000;

  Goal goal_for(int decimals, Count basket_count) const {
    Goal scaled = goal;
    if (min_utility) scaled.min_utility = min_utility(powers_of_ten[decimals]);
    if (min_support_share)
      scaled.min_support = std::max<uint64_t>(goal.min_support, min_support_share(basket_count));
    return scaled;
  }
};

}  // namespace itemsets::stream
