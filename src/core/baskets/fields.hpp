// Structs as bytes. A struct takes part by listing its members in fields().
#pragma once

#include <optional>
#include <ranges>
#include <tuple>

#include "core/baskets/batch.hpp"
#include "core/baskets/wire.hpp"

namespace itemsets {

template <class T>
concept ByteString = std::ranges::contiguous_range<T> && sizeof(std::ranges::range_value_t<T>) == 1;

inline void put(Writer& out, const Names& ascending) {
  out.byte(std::to_underlying(ascending.kind()));
  out.varint(ascending.size());
  if (ascending.size() > 0) out.names(ascending);
}

inline void take(Reader& in, Names& ascending) {
  const auto kind = static_cast<NameKind>(in.varint_up_to(std::to_underlying(NameKind::text)));
  const uint64_t count = in.varint_up_to(max_lines);
  ascending = count > 0 ? in.names(kind, count) : Names(kind);
}

template <class T>
void put(Writer& out, const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    out.bytes(&value, sizeof value);
  } else if constexpr (std::is_signed_v<T>) {
    out.signed_varint(value);
  } else if constexpr (std::is_integral_v<T>) {
    out.varint(value);
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](const auto&... field) { (put(out, field), ...); }, value.fields());
  } else if constexpr (requires { value.has_value(); }) {
    put(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (ByteString<T>) {
    out.varint(value.size());
    out.bytes(value.data(), value.size());
  } else {
    out.varint(value.size());
    size_t step = 0;
    for (const auto& element : value) {
      checkpoint(++step);
      put(out, element);
    }
  }
}

template <class T>
void take(Reader& in, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    std::memcpy(&value, in.bytes(sizeof value).data(), sizeof value);
  } else if constexpr (std::is_signed_v<T>) {
    value = static_cast<T>(in.signed_varint());
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(in.varint());
  } else if constexpr (requires { value.fields(); }) {
    std::apply([&](auto&... field) { (take(in, field), ...); }, value.fields());
  } else if constexpr (requires { value.has_value(); }) {
    if (in.varint() != 0) take(in, value.emplace());
  } else if constexpr (ByteString<T>) {
    const ByteSpan bytes = in.bytes(in.varint());
    value.resize(bytes.size());
    if (!bytes.empty()) std::memcpy(value.data(), bytes.data(), bytes.size());
  } else {
    // One by one, so that a damaged count runs out of bytes before it runs out of memory.
    for (uint64_t count = in.varint(); count > 0; --count) {
      checkpoint(count);
      take(in, value.emplace_back());
    }
  }
}

template <class T>
T taken(Reader& in) {
  T value{};
  take(in, value);
  return value;
}

}  // namespace itemsets
