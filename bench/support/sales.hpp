// The sales on which single calls are timed.
#pragma once

#include "bench/support/settings.hpp"
#include "bench/support/workloads.hpp"

namespace itemsets::bench {

// The baskets of a data set from the first up to that one.
struct Sales {
  std::string name;
  std::string data_set;
  int baskets;

  std::string lines() const { return lines_between(data_set, 1, full_or_trial(baskets, 1000)); }
};

inline const Sales year_of_sales{"Online Retail, the year", "online_retail", 25'900};
inline const Sales retail_sales{"retail", "retail", 88'162};
inline const Sales fruithut_sales{"fruithut", "fruithut", 181'970};
inline const Sales chain_sales{"chain, a window", full_or_trial("chain", "retail"), 600'000};

}  // namespace itemsets::bench
