// The answers of the merged value, in passes over its batches; docs/scaling.md says how.
#pragma once

#include "core/bundles/bundles.hpp"
#include "core/partners/partners.hpp"
#include "core/passes/passes.hpp"
#include "core/topk/itemset.hpp"

namespace itemsets::passes {

using GoalFor = std::function<Goal(int decimals, Count basket_count)>;
Answer top_k_over(Passes& passes, const Scope& scope, const GoalFor& goal_for);

Bundles bundles_over(Passes& passes, const BundlesRequest& request);

PartnersAnswer partners_over(Passes& passes, const PartnersRequest& request);

}  // namespace itemsets::passes
