// One stored batch: a header that describes it, and its lines in some encoding.
#pragma once

#include "core/baskets/batch.hpp"
#include "core/baskets/wire.hpp"

namespace itemsets {

// The numbers are stored in values.
enum class Encoding : uint8_t { plain = 0, linked = 1 };

// A view of stored bytes. Only the header has been checked.
struct Segment {
  ByteSpan bytes;    // all of it
  ByteSpan payload;  // what follows the header
  // A checksum of the content, which also recognises a segment that was decoded before.
  uint64_t fingerprint;
  Encoding encoding;
  NameKind key_kind;
  NameKind item_kind;
  int decimals;
  Count basket_count;
  Count item_count;
  Count line_count;
  Utility turnover;
};

Segment read_segment(Reader& in);

// Appends a batch that is not empty.
void write_segment(const Batch& batch, Encoding encoding, ByteSpan payload, Bytes& out);
void write_plain_segment(const Batch& batch, Bytes& out);

// A draft, checked only as far as reading it needs.
Batch read_payload(const Segment& segment);

// Checks everything: what it returns is canonical.
Batch decode(const Segment& segment);
Names decode_keys(const Segment& segment);

}  // namespace itemsets
