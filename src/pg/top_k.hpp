// The search behind top_k(), for functions that take the same arguments.
#pragma once

#include "core/topk/itemset.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// Turns an answer into the function's result, inside guard().
using AnswerUse = Datum (*)(FunctionCallInfo, const Answer&);

// Call it outside guard().
Datum mine_top_k(FunctionCallInfo fcinfo, AnswerUse use);

}  // namespace itemsets::pg
