// The search behind top_k(), for functions that take the same arguments.
#pragma once

#include <optional>

#include "core/baskets/value.hpp"
#include "core/topk/itemset.hpp"
#include "core/topk/request.hpp"
#include "pg/exact_minimums.hpp"

namespace itemsets::pg {

// Turns an answer into the function's result, inside guard().
using AnswerUse = Datum (*)(FunctionCallInfo, const Answer&);

// Another way to the answer, which may give up. It runs inside guard() and a memory limit.
using Shortcut = std::optional<Answer> (*)(FunctionCallInfo, const Value&, const Scope&, const Goal&);

inline constexpr int top_k_argument_count = 11;

// Call it outside guard().
Datum mine_top_k(FunctionCallInfo fcinfo, AnswerUse use, Shortcut shortcut = nullptr);

}  // namespace itemsets::pg
