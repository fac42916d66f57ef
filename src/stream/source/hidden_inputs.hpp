// What an expression reads besides its row, where only running it can tell: a function that is not as
// IMMUTABLE as it says, or the word "now" in a column that becomes a date.
#pragma once

#include <functional>

#include "stream/backend.hpp"

namespace itemsets::stream {

struct HiddenInputs {
  bool may_be_in_functions;  // it calls one that is written in SQL or a procedural language
  const char* found;         // a reason that quotes no value, or nullptr
};

// Notes what the query reads while run() plans and executes it.
void watch_hidden_inputs(const char* sql, HiddenInputs* inputs, const std::function<void()>& run);

}  // namespace itemsets::stream
