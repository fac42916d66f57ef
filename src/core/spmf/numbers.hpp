// Utilities as a file writes them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/baskets/utility.hpp"

namespace itemsets::spmf {

// Whether it has the form of 7, -0.25, .5 or 1.0E7.
bool is_number(std::string_view word);

// Rounded to max_decimals as a numeric is. Nothing unless is_number(); throws if it is out of range.
std::optional<Decimal> parse_utility(std::string_view word);

// Without an exponent or a zero to spare.
void append_utility(Decimal amount, std::string& out);

}  // namespace itemsets::spmf
