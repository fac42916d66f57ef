// The text and binary forms of itemsets.baskets: base64, and the stored bytes.
#include "core/runtime/threads.hpp"
#include "pg/datums.hpp"

extern "C" {
#include <common/base64.h>
#include <libpq/pqformat.h>
#include <mb/pg_wchar.h>
}

namespace itemsets::pg {
namespace {

#if PG_VERSION_NUM >= 180000
using RawByte = uint8;
#else
using RawByte = char;
#endif

// Long values are converted in pieces of whole base64 groups, so that a cancel is noticed.
constexpr size_t groups_per_piece = 1 << 20;

// Leaves out white space: encode() and most other programs break base64 into lines.
std::string_view take_piece(std::string_view& text, char* buffer) {
  const std::string_view piece = text.substr(0, 4 * groups_per_piece);
  if (std::ranges::none_of(std::string_view(" \n\r\t"), [&](char space) { return piece.contains(space); })) {
    text.remove_prefix(piece.size());
    return piece;
  }
  size_t size = 0;
  for (; !text.empty() && size < 4 * groups_per_piece; text.remove_prefix(1))
    if (text[0] != ' ' && text[0] != '\n' && text[0] != '\r' && text[0] != '\t') buffer[size++] = text[0];
  return {buffer, size};
}

void check_encoding(const Names& names) {
  if (names.kind() != NameKind::text || GetDatabaseEncoding() == PG_SQL_ASCII) return;
  for (size_t index = 0; index < names.size(); ++index) {
    checkpoint(index);
    const auto length = static_cast<int>(names[index].text.size());
    require_intact(pg_encoding_verifymbstr(PG_UTF8, names[index].text.data(), length) == length,
                   "a name is not UTF-8");
  }
}

// itemsets.max_memory must not stop a restore. So a segment that does not fit it passes on its header and its
// checksum, which decode() tests before it allocates; whatever decodes it later checks the rest.
void check_segment(const Segment& segment) {
  size_t held = 0;
  const MemoryLimit limit(max_memory_bytes(), held);
  const std::optional<Batch> batch = if_it_fits([&] { return decode(segment); });
  if (!batch) return;
  check_encoding(batch->keys);
  check_encoding(batch->item_names);
}

Datum checked_baskets(ByteSpan bytes) {
  return guard([&] {
    const Value value(bytes);
    require_intact(!value.segments().empty(), "it holds no basket");
    for (const Segment& segment : value.segments()) check_segment(segment);
    return baskets_datum(value);
  });
}

}  // namespace

SQL_FUNCTION(itemsets_baskets_in) {
  std::string_view text = PG_GETARG_CSTRING(0);
  auto* buffer = static_cast<char*>(palloc(std::min(text.size(), 4 * groups_per_piece)));
  const size_t capacity = text.size() / 4 * 3 + 3;
  auto* bytes = static_cast<uint8_t*>(palloc(capacity));
  size_t size = 0;
  while (!text.empty()) {
    CHECK_FOR_INTERRUPTS();
    const std::string_view piece = take_piece(text, buffer);
    const int decoded =
        pg_b64_decode(piece.data(), static_cast<int>(piece.size()), reinterpret_cast<RawByte*>(bytes + size),
                      static_cast<int>(capacity - size));
    if (decoded < 0)
      ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
              errmsg("invalid input syntax for type itemsets.baskets"),
              errhint("The text form is base64. Make a value with itemsets.collect()."));
    size += decoded;
  }
  return checked_baskets({bytes, size});
}

SQL_FUNCTION(itemsets_baskets_out) {
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(0));
  const size_t capacity = (bytes.size() + 2) / 3 * 4;
  auto* text = static_cast<char*>(palloc(capacity + 1));
  size_t size = 0;
  for (size_t at = 0; at < bytes.size(); at += 3 * groups_per_piece) {
    CHECK_FOR_INTERRUPTS();
    size += pg_b64_encode(reinterpret_cast<const RawByte*>(bytes.data() + at),
                          static_cast<int>(std::min(bytes.size() - at, 3 * groups_per_piece)), text + size,
                          static_cast<int>(capacity - size));
  }
  text[size] = '\0';
  PG_RETURN_CSTRING(text);
}

SQL_FUNCTION(itemsets_baskets_recv) {
  auto* message = reinterpret_cast<StringInfo>(PG_GETARG_POINTER(0));
  const int size = message->len - message->cursor;
  return checked_baskets(
      {reinterpret_cast<const uint8_t*>(pq_getmsgbytes(message, size)), static_cast<size_t>(size)});
}

SQL_FUNCTION(itemsets_baskets_send) { PG_RETURN_BYTEA_P(PG_GETARG_BYTEA_P_COPY(0)); }

}  // namespace itemsets::pg
