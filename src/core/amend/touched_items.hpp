// What changed between one window and the next.
#pragma once

#include <optional>

#include "core/baskets/value.hpp"

namespace itemsets {

// The items of the baskets that differ, ascending, where `window` has lost the segments `gone` and gained
// `come`. Nothing if much has changed, or if a basket of either window has lines in other segments than these
// too.
std::optional<Names> touched_items(const Value& gone, const Value& come, const Value& window);

}  // namespace itemsets
