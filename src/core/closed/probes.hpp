// Estimating closed itemsets by probing the search tree, which is precise while that is shallow.
#pragma once

#include <optional>

#include "core/closed/estimate.hpp"

namespace itemsets::closed {

// `root` is the indexed table of what all the baskets hold. Nothing if the probes cannot be trusted.
std::optional<Estimate> estimate_by_probes(const Table& baskets, const Table& root, Count min_support,
                                           uint64_t seed);

}  // namespace itemsets::closed
