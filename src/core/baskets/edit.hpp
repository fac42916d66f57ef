// Batches made from other batches.
#pragma once

#include <string>

#include "core/baskets/value.hpp"

namespace itemsets {

// Each utility becomes round(utility * factor::numeric, 6).
Batch scaled(Batch batch, double factor);

Batch with_baskets_up_to(Batch batch, size_t max_items);
// The same, but keeps the segments apart where it can, so that a miner recognises them in the next window.
Bytes segments_with_baskets_up_to(const Value& value, size_t max_items);

// `marks` has a flag for each item.
Batch with_marked_items(Batch batch, std::span<const uint8_t> marks);

// Picks baskets of about `lines` lines in all. By hash, since every n-th could follow a rhythm in the data.
inline bool is_sampled(const Batch& batch, size_t basket, size_t lines) {
  return WordHash()(basket) % batch.line_count() < lines;
}

Batch sampled(Batch batch, size_t lines);

// Items are as the user wrote them; one that the batch lacks changes nothing.
Batch without_items(Batch batch, std::span<const std::string> items);

// The baskets whose key is `listed` among the keys, which ascend, or else those whose key is not.
Batch with_keys(Batch batch, const Names& keys, bool listed);

// Ascending, each once.
Names keys_of(const Value& value);

// True only if no basket has lines in two segments.
bool keys_lie_apart(const Value& value);

// Whether a basket of the value has one of the keys, which ascend.
bool holds_any(const Value& value, const Names& keys);

// A value less those baskets. A segment that has none of them stays as it is.
Bytes without_baskets(const Value& value, const Value& keys);

}  // namespace itemsets
