#include "core/baskets/wire.hpp"

#include <numeric>

#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

Names read_integers(Reader& in, size_t count) {
  auto integer = static_cast<uint64_t>(in.signed_varint());
  const auto gaps = in.column<uint64_t>(count - 1);
  Vector<int64_t> integers(count);
  integers[0] = static_cast<int64_t>(integer);
  for (size_t index = 1; index < count; ++index)
    integers[index] = static_cast<int64_t>(integer += gaps[index - 1]);
  return Names(std::move(integers));
}

Names read_texts(Reader& in, NameKind kind, size_t count) {
  const auto lengths = in.column<uint32_t>(count);
  const ByteSpan bytes = in.bytes(std::accumulate(lengths.begin(), lengths.end(), uint64_t{0}));
  std::string_view rest = as_text(bytes);
  require_intact(rest.find('\0') == std::string_view::npos, "a name holds a zero byte");
  Names names(kind);
  names.reserve(count);
  std::string storage;
  for (const uint32_t length : lengths) {
    checkpoint(names.size());
    const Name name = name_of(kind, rest.substr(0, length));
    require_intact(kind == NameKind::text || parse_name(kind, name.text, storage) == name,
                   "a numeric name is malformed");
    names.push_back(name);
    rest.remove_prefix(length);
  }
  return names;
}

}  // namespace

void throw_damaged(const char* what) {
  throw Error(ErrorKind::damaged_value, std::string("damaged itemsets.baskets value: ") + what);
}

void Writer::names(const Names& names) {
  if (names.kind() == NameKind::integer) {
    const Vector<int64_t>& integers = names.orders();
    Vector<uint64_t> gaps(names.size() - 1);
    for (size_t index = 0; index < gaps.size(); ++index)
      gaps[index] = static_cast<uint64_t>(integers[index + 1]) - static_cast<uint64_t>(integers[index]);
    signed_varint(integers[0]);
    column(gaps);
    return;
  }
  Vector<uint32_t> lengths(names.size());
  for (size_t index = 0; index < lengths.size(); ++index) lengths[index] = names[index].text.size();
  column(lengths);
  // The texts of a list lie end to end.
  bytes(names[0].text.data(), std::accumulate(lengths.begin(), lengths.end(), size_t{0}));
}

Names Reader::names(NameKind kind, size_t count) {
  Names names = kind == NameKind::integer ? read_integers(*this, count) : read_texts(*this, kind, count);
  require_intact(names.is_ascending(), "names are out of order");
  return names;
}

}  // namespace itemsets
