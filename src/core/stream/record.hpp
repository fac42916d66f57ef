// Structs as a stream stores them.
#pragma once

#include "core/baskets/fields.hpp"
#include "core/runtime/error.hpp"

namespace itemsets::stream {

// History is stored and dumped in these records, so a change to one of them needs a new version.
inline constexpr uint8_t record_version = 1;

template <class T>
Bytes to_record(const T& value) {
  Bytes bytes{record_version};
  Writer out(bytes);
  put(out, value);
  return bytes;
}

template <class T>
T from_record(ByteSpan bytes) {
  Reader in(bytes);
  T value{};
  try {
    require_intact(in.byte() == record_version, "its version is unknown");
    take(in, value);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged_value) throw;
    throw Error(error.kind(), "a stream's stored record is damaged, or of a later release",
                "Call itemsets.rebuild.");
  }
  return value;
}

// The same on every machine and in every release, since history holds some.
template <class... Parts>
uint64_t hash_of(const Parts&... parts) {
  Bytes bytes;
  Writer out(bytes);
  (put(out, parts), ...);
  return hash_bytes(bytes.data(), bytes.size());
}

}  // namespace itemsets::stream
