// The search for the itemsets of two items or more that changed the most.
#pragma once

#include "core/compare/change_board.hpp"
#include "core/compare/compare.hpp"
#include "core/compare/periods.hpp"

namespace itemsets {

void search_changes(const Periods& periods, const SearchOrder& order, const CompareRequest& request,
                    Weights weights, ChangeBoard& board);

}  // namespace itemsets
