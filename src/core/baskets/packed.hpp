// Columns that zstd compresses; docs/format.md specifies them.
#pragma once

#include "core/baskets/wire.hpp"

namespace itemsets {

// Small numbers take the least room. T is uint32_t or uint64_t.
template <class T>
void pack_numbers(const Vector<T>& numbers, Writer& out);

// Numbers wrap to T; the caller checks their range, and has checked `count`.
template <class T>
Vector<T> unpack_numbers(Reader& in, size_t count);

void pack_bytes(ByteSpan bytes, Writer& out);
Bytes unpack_bytes(Reader& in, size_t count);

// An ascending list that is not empty.
void pack_names(const Names& names, Writer& out);

// Checks what Reader::names does, and that the texts together are no longer than `max_text_bytes`.
Names unpack_names(Reader& in, NameKind kind, size_t count, size_t max_text_bytes);

}  // namespace itemsets
