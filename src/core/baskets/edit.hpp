// Batches made from other batches.
#pragma once

#include <string>

#include "core/baskets/value.hpp"

namespace itemsets {

// Each utility becomes round(utility * factor::numeric, 6).
Batch scaled(Batch batch, double factor);

Batch with_baskets_up_to(Batch batch, size_t max_items);

// Picks baskets of about `lines` lines in all. By hash, since every n-th could follow a rhythm in the data.
inline bool is_sampled(const Batch& batch, size_t basket, size_t lines) {
  return WordHash()(basket) % batch.line_count() < lines;
}

Batch sampled(Batch batch, size_t lines);

// Items are as the user wrote them; one that the batch lacks changes nothing.
Batch without_items(Batch batch, std::span<const std::string> items);

// Ascending, each once.
Names keys_of(const Value& value);

// Whether a basket of the value has one of the keys, which ascend.
bool holds_any(const Value& value, const Names& keys);

// A value less those baskets. A segment that has none of them stays as it is.
Bytes without_baskets(const Value& value, const Value& keys);

}  // namespace itemsets
