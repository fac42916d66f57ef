#include "core/baskets/wire.hpp"

#include <numeric>

#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

Names in_order(Names names) {
  require_intact(names.is_ascending(), "names are out of order");
  return names;
}

}  // namespace

void throw_damaged(const char* what) {
  throw Error(ErrorKind::damaged_value, std::string("damaged itemsets.baskets value: ") + what);
}

Vector<uint64_t> gaps_between(const Names& integers) {
  const Vector<int64_t>& orders = integers.orders();
  Vector<uint64_t> gaps(orders.size() - 1);
  for (size_t index = 0; index < gaps.size(); ++index)
    gaps[index] = static_cast<uint64_t>(orders[index + 1]) - static_cast<uint64_t>(orders[index]);
  return gaps;
}

Names names_from_gaps(int64_t first, const Vector<uint64_t>& gaps) {
  Vector<int64_t> integers(gaps.size() + 1);
  integers[0] = first;
  auto integer = static_cast<uint64_t>(first);
  for (size_t index = 0; index < gaps.size(); ++index)
    integers[index + 1] = static_cast<int64_t>(integer += gaps[index]);
  return in_order(Names(std::move(integers)));
}

Names names_from_texts(NameKind kind, const Vector<uint32_t>& lengths, std::string_view texts) {
  require_intact(!texts.contains('\0'), "a name holds a zero byte");
  Names names(kind);
  names.reserve(lengths.size());
  std::string storage;
  for (const uint32_t length : lengths) {
    checkpoint(names.size());
    const Name name = name_of(kind, texts.substr(0, length));
    require_intact(kind == NameKind::text || parse_name(kind, name.text, storage) == name,
                   "a numeric name is malformed");
    names.push_back(name);
    texts.remove_prefix(length);
  }
  return in_order(std::move(names));
}

void Writer::names(const Names& names) {
  if (names.kind() == NameKind::integer) {
    signed_varint(names[0].order);
    column(gaps_between(names));
    return;
  }
  Vector<uint32_t> lengths(names.size());
  for (size_t index = 0; index < lengths.size(); ++index) lengths[index] = names[index].text.size();
  column(lengths);
  // The texts of a list lie end to end.
  bytes(names[0].text.data(), names.text_bytes());
}

Names Reader::names(NameKind kind, size_t count) {
  if (kind == NameKind::integer) {
    const int64_t first = signed_varint();
    return names_from_gaps(first, column<uint64_t>(count - 1));
  }
  const auto lengths = column<uint32_t>(count);
  const ByteSpan texts = bytes(std::accumulate(lengths.begin(), lengths.end(), uint64_t{0}));
  return names_from_texts(kind, lengths, as_text(texts));
}

}  // namespace itemsets
