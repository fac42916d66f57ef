// Batches made from other batches.
#pragma once

#include <string>

#include "core/baskets/value.hpp"

namespace itemsets {

// Each utility becomes round(utility * factor::numeric, 6).
Batch scaled(Batch batch, double factor);

Batch with_baskets_up_to(Batch batch, size_t max_items);

// Items are as the user wrote them; one that the batch lacks changes nothing.
Batch without_items(Batch batch, std::span<const std::string> items);

// Whether a basket of `value` has a key that `keys` has too.
bool shares_baskets(const Value& value, const Value& keys);

// A value less those baskets. A segment that has none of them stays as it is.
Bytes without_baskets(const Value& value, const Value& keys);

}  // namespace itemsets
