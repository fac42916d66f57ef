// The `baskets` value: a format version, then self-contained segments. A key that occurs in several
// segments is one basket.
#pragma once

#include "core/baskets/segment.hpp"

namespace itemsets {

inline constexpr uint8_t format_version = 1;

// Its text form must fit in the gigabyte that PostgreSQL allows, or it could not be dumped.
inline constexpr size_t max_value_bytes = 750'000'000;

// A view of stored bytes, whose segments are known to be fit to merge.
class Value {
 public:
  explicit Value(ByteSpan bytes);
  explicit Value(Vector<Segment> segments);

  const Vector<Segment>& segments() const { return segments_; }
  // The finest of the segments'.
  int decimals() const { return decimals_; }
  // Counts a line once for each segment that has it.
  size_t line_count() const { return line_count_; }
  size_t byte_count() const { return byte_count_; }
  // Equal for values made of the same segments.
  uint64_t fingerprint() const { return fingerprint_; }

  void write(uint8_t* out) const;

 private:
  Vector<Segment> segments_;
  int decimals_ = 0;
  uint64_t fingerprint_ = 0;
  size_t line_count_ = 0;
  size_t byte_count_ = sizeof format_version;
};

// Appends those of a stored value.
void read_segments(ByteSpan value, Vector<Segment>& segments);

// As messages call it.
const char* kind_name(NameKind kind);

// `what` is "keys" or "items".
void require_same_kind(const char* what, NameKind one, NameKind other);

// All its baskets, merged.
Batch decode(const Value& value);

// A value of one plain segment, or of none for an empty batch.
Bytes encode(const Batch& batch);

}  // namespace itemsets
