// The arguments and rows of recommend(), for functions that answer the same question. Both run inside
// guard().
#pragma once

#include "core/partners/cart.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// cart, then k, rank_by, among and excluding.
CartRequest cart_request(FunctionCallInfo fcinfo, int first);

// Appends rows of (rank, item, score, because), after start_rows().
void add_suggestion_rows(FunctionCallInfo fcinfo, const Names& names,
                         std::span<const Suggestion> suggestions);

}  // namespace itemsets::pg
