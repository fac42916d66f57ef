// An outline is a zone map: a few ranges that cover a value's keys, so that most look-ups need not open it.
#pragma once

#include "core/baskets/value.hpp"

namespace itemsets {

// The outline is itself a value, of the keys at which the ranges begin and end. The keys ascend.
Bytes key_outline(const Names& keys);

// False only if the outlined value has none of the keys, which ascend.
bool may_hold_any(const Value& outline, const Names& keys);

}  // namespace itemsets
