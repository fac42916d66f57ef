#include "core/baskets/value.hpp"

#include <array>

#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

Vector<Segment> segments_of(ByteSpan bytes) {
  Vector<Segment> segments;
  read_segments(bytes, segments);
  return segments;
}

}  // namespace

void read_segments(ByteSpan value, Vector<Segment>& segments) {
  Reader in(value);
  const uint8_t version = in.byte();
  if (version != format_version)
    throw Error(ErrorKind::damaged_value,
                "itemsets.baskets value has the unknown format version " + std::to_string(version),
                "It is damaged, or was written by a later release of pg_itemsets.");
  while (!in.rest().empty()) {
    checkpoint();
    segments.push_back(read_segment(in));
  }
}

const char* kind_name(NameKind kind) {
  constexpr std::array names{"integer", "numeric", "text"};
  return names[static_cast<size_t>(kind)];
}

void require_same_kind(const char* what, NameKind one, NameKind other) {
  if (one == other) return;
  throw Error(ErrorKind::wrong_type,
              std::string("cannot merge baskets that have ") + kind_name(one) + " " + what +
                  " with baskets that have " + kind_name(other) + " " + what,
              "Cast them to one type before collecting the lines.");
}

Value::Value(ByteSpan bytes) : Value(segments_of(bytes)) {}

Value::Value(Vector<Segment> segments) : segments_(std::move(segments)) {
  for (const Segment& segment : segments_) {
    require_same_kind("keys", segments_[0].key_kind, segment.key_kind);
    require_same_kind("items", segments_[0].item_kind, segment.item_kind);
    decimals_ = std::max(decimals_, segment.decimals);
    fingerprint_ += segment.fingerprint;
    line_count_ += segment.line_count;
    byte_count_ += segment.bytes.size();
  }
  check_line_count(line_count_);
  if (byte_count_ > max_value_bytes)
    throw Error(ErrorKind::size_limit,
                "itemsets.baskets cannot be larger than " + std::to_string(max_value_bytes) + " bytes",
                "Merge values that went through itemsets.compress(), or use a shorter window.");
  Utility room = turnover_limit;
  for (const Segment& segment : segments_) {
    room -= rescaled({segment.turnover, segment.decimals}, decimals_);
    if (room <= 0) throw_overflow();
  }
}

void Value::write(uint8_t* out) const {
  *out++ = format_version;
  for (const Segment& segment : segments_) {
    checkpoint();
    out = std::ranges::copy(segment.bytes, out).out;
  }
}

Batch decode(const Value& value) {
  Vector<Batch> batches(value.segments().size());
  parallel_for(
      batches.size(),
      [&](unsigned /*worker*/, size_t index) { batches[index] = decode(value.segments()[index]); },
      value.line_count());
  return merged(std::move(batches));
}

Bytes encode(const Batch& batch) {
  Bytes bytes{format_version};
  if (batch.basket_count() > 0) write_plain_segment(batch, bytes);
  return bytes;
}

}  // namespace itemsets
