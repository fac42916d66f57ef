// What a top-k search is asked for.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "core/baskets/batch.hpp"

namespace itemsets {

enum class Algorithm { engine, vert_ds, vert_naive };

inline constexpr uint32_t no_size_limit = std::numeric_limits<int32_t>::max();
inline constexpr uint64_t no_count_limit = std::numeric_limits<uint64_t>::max();

// The part of a request that shapes what a miner keeps between windows. Items are as the user wrote them.
struct Scope {
  Algorithm algorithm = Algorithm::engine;
  uint32_t min_size = 1;
  uint32_t max_size = no_size_limit;
  std::vector<std::string> containing;
  std::vector<std::string> excluding;

  bool operator==(const Scope&) const = default;
};

// The part that may change from call to call. Minimums are inclusive and positive, and min_utility is in
// the value's own unit.
struct Goal {
  uint64_t k = 10;
  uint64_t min_support = 1;
  Utility min_utility = 1;
  bool closed = false;
  bool with_ties = false;
};

}  // namespace itemsets
