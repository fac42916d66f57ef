#include "core/baskets/segment.hpp"

#include "core/baskets/linked.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

NameKind read_kind(Reader& in) {
  const uint8_t kind = in.byte();
  require_intact(kind <= static_cast<uint8_t>(NameKind::text), "a name has an unknown kind");
  return static_cast<NameKind>(kind);
}

uint64_t read_between(Reader& in, uint64_t lowest, uint64_t highest) {
  const uint64_t number = in.varint();
  require_intact(number >= lowest && number <= highest, "a header field is out of range");
  return number;
}

// What follows the length and the checksum.
ByteSpan content_of(const Segment& segment) {
  Reader in(segment.bytes);
  in.varint();
  in.bytes(sizeof segment.fingerprint);
  return in.rest();
}

Batch decode_plain(const Segment& segment) {
  Reader in(segment.payload);
  Batch batch;
  batch.keys = in.names(segment.key_kind, segment.basket_count);
  batch.item_names = in.names(segment.item_kind, segment.item_count);
  batch.starts = starts_from_sizes(in.column<uint32_t>(segment.basket_count), segment.line_count);
  checkpoint();
  Reader items = in;
  in.skip_column(segment.line_count);
  run_both([&] { batch.utilities = in.column<Utility>(segment.line_count); },
           [&] { batch.items = items.column<ItemId>(segment.line_count); }, segment.line_count);
  require_intact(in.rest().empty(), "a segment has bytes to spare");
  return batch;
}

void check_baskets(const Batch& batch) {
  const Vector<uint32_t>& starts = batch.starts;
  const Vector<ItemId>& items = batch.items;
  require_intact(std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end() &&
                     starts.back() == items.size(),
                 "the basket sizes do not add up");
  // Items may fall only where a basket starts. Counting the falls avoids a loop per basket.
  uint32_t falls = 0;
  ItemId highest = items[0];
  for (size_t line = 1; line < items.size(); ++line) {
    falls += items[line] <= items[line - 1] ? 1 : 0;
    highest = std::max(highest, items[line]);
  }
  for (size_t basket = 1; basket < batch.basket_count(); ++basket)
    falls -= items[starts[basket]] <= items[starts[basket] - 1] ? 1 : 0;
  require_intact(falls == 0, "a basket's items are out of order");
  require_intact(highest < batch.item_names.size(), "an item has no name");
  checkpoint();
  Vector<uint8_t> used(batch.item_names.size(), 0);
  uint8_t* __restrict marks = used.data();
  for (const ItemId item : items) marks[item] = 1;
  require_intact(!std::ranges::contains(used, 0), "a name has no line");
}

void check_utilities(const Batch& batch, const Segment& segment) {
  checkpoint();
  require_intact(turnover_of(batch.utilities) == segment.turnover, "the utilities do not add up");
  require_intact(!has_spare_decimal(batch), "the utilities have a decimal place to spare");
}

}  // namespace

Segment read_segment(Reader& in) {
  Segment segment{};
  const ByteSpan from = in.rest();
  const uint64_t content_size = in.varint();
  std::memcpy(&segment.fingerprint, in.bytes(sizeof segment.fingerprint).data(), sizeof segment.fingerprint);
  Reader header(in.bytes(content_size));
  segment.bytes = from.first(from.size() - in.rest().size());
  segment.encoding = static_cast<Encoding>(read_between(header, 0, static_cast<uint8_t>(Encoding::linked)));
  segment.key_kind = read_kind(header);
  segment.item_kind = read_kind(header);
  segment.decimals = static_cast<int>(read_between(header, 0, max_decimals));
  segment.line_count = read_between(header, 1, max_lines);
  segment.basket_count = read_between(header, 1, segment.line_count);
  segment.item_count = read_between(header, 1, segment.line_count);
  segment.turnover = static_cast<Utility>(read_between(header, 0, turnover_limit - 1));
  segment.payload = header.rest();
  // So a small value cannot demand much memory.
  const size_t least_bytes =
      segment.encoding == Encoding::plain
          ? segment.line_count
          : least_linked_bytes(segment.line_count, segment.basket_count, segment.item_count);
  require_intact(segment.payload.size() >= least_bytes, "it has too many lines for its size");
  return segment;
}

void write_segment(const Batch& batch, Encoding encoding, ByteSpan payload, Bytes& out) {
  Bytes header;
  constexpr size_t longest_header = 32;
  header.reserve(longest_header);
  Writer fields(header);
  fields.byte(static_cast<uint8_t>(encoding));
  fields.byte(static_cast<uint8_t>(batch.keys.kind()));
  fields.byte(static_cast<uint8_t>(batch.item_names.kind()));
  fields.byte(batch.decimals);
  fields.varint(batch.line_count());
  fields.varint(batch.basket_count());
  fields.varint(batch.item_names.size());
  fields.varint(turnover_of(batch.utilities));

  const size_t content_size = header.size() + payload.size();
  uint64_t checksum = 0;
  Writer writer(out);
  writer.varint(content_size);
  writer.bytes(&checksum, sizeof checksum);
  writer.bytes(header.data(), header.size());
  writer.bytes(payload.data(), payload.size());
  uint8_t* content = out.data() + out.size() - content_size;
  checksum = hash_bytes(content, content_size);
  std::memcpy(content - sizeof checksum, &checksum, sizeof checksum);
}

void write_plain_segment(const Batch& batch, Bytes& out) {
  Bytes payload;
  // Guesses, which spare most payloads their growing.
  constexpr size_t column_head_bytes = 64;
  constexpr size_t bytes_each = 4;
  payload.reserve(column_head_bytes + bytes_each * (batch.line_count() + batch.basket_count()));
  Writer writer(payload);
  writer.names(batch.keys);
  writer.names(batch.item_names);
  writer.column(sizes_from_starts(batch.starts));
  checkpoint();
  writer.column(batch.items, 1);
  checkpoint();
  writer.column(batch.utilities);
  write_segment(batch, Encoding::plain, payload, out);
}

Batch read_payload(const Segment& segment) {
  Batch draft = segment.encoding == Encoding::plain ? decode_plain(segment) : decode_linked(segment);
  draft.decimals = segment.decimals;
  return draft;
}

Batch decode(const Segment& segment) {
  const ByteSpan content = content_of(segment);
  require_intact(hash_bytes(content.data(), content.size()) == segment.fingerprint,
                 "a checksum does not match");
  Batch batch = read_payload(segment);
  run_both([&] { check_utilities(batch, segment); }, [&] { check_baskets(batch); }, segment.line_count);
  return batch;
}

Names decode_keys(const Segment& segment) {
  if (segment.encoding == Encoding::linked) return decode_linked_keys(segment);
  return Reader(segment.payload).names(segment.key_kind, segment.basket_count);
}

}  // namespace itemsets
