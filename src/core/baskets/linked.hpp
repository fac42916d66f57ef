// The linked encoding of a segment: recurring itemsets are stored once, and every column is packed.
#pragma once

#include "core/baskets/lists.hpp"
#include "core/baskets/segment.hpp"

namespace itemsets {

// What a byte of payload may stand for, so that a small value cannot demand much memory or time. A payload
// that would be smaller is padded.
inline constexpr size_t max_entries_per_byte = 16;
inline constexpr size_t max_text_per_byte = 32;

inline size_t least_linked_bytes(size_t lines, size_t baskets, size_t items) {
  return (lines + baskets + items + max_entries_per_byte - 1) / max_entries_per_byte;
}

// A basket holds all the items of each link that it uses, and no two of its links share an item.
struct Links {
  Lists itemsets;  // for each link, its items, ascending
  Lists uses;      // for each basket, its links

  bool operator==(const Links&) const = default;
};

// Writes one batch, which is not empty, with one choice of links after another.
class LinkedWriter {
 public:
  explicit LinkedWriter(const Batch& batch);

  void write_segment(const Links& links, Bytes& out) const;

 private:
  const Batch& batch_;
  Bytes names_;
  Bytes utilities_;
};

// The parts of read_payload() and decode_keys() that are particular to the encoding.
Batch decode_linked(const Segment& segment);
Names decode_linked_keys(const Segment& segment);

// A segment's links, and the names of their items.
std::pair<Links, Names> decode_links(const Segment& segment);

}  // namespace itemsets
