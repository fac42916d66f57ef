// The primitives of the stored format; docs/format.md specifies them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "core/baskets/names.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

static_assert(std::endian::native == std::endian::little, "columns are stored as they lie in memory");

using ByteSpan = std::span<const uint8_t>;

// The miner reads this far past the end of a column, so one is decoded with that much room to grow.
inline constexpr uint32_t line_padding = 16;

inline std::string_view as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[noreturn]] void throw_damaged(const char* what);

inline void require_intact(bool holds, const char* what_otherwise) {
  if (!holds) throw_damaged(what_otherwise);
}

// Numbers near zero, of either sign, as small unsigned ones.
inline uint64_t folded(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}
inline int64_t unfolded(uint64_t value) { return static_cast<int64_t>(value >> 1 ^ (0 - (value & 1))); }

// Lists of names as both encodings see them. What is read is checked to ascend and to be well formed.
Vector<uint64_t> gaps_between(const Names& integers);
Names names_from_gaps(int64_t first, const Vector<uint64_t>& gaps);
Names names_from_texts(NameKind kind, const Vector<uint32_t>& lengths, std::string_view texts);

// Calls use(T{}) with the unsigned type of that many bytes.
template <class Use>
void with_width(uint8_t width, const Use& use) {
  if (width == 1) return use(uint8_t{});
  if (width == 2) return use(uint16_t{});
  if (width == 4) return use(uint32_t{});
  require_intact(width == 8, "a column has an unknown width");
  use(uint64_t{});
}

class Writer {
 public:
  explicit Writer(Bytes& out) : out_(out) {}

  void byte(uint8_t value) { out_.push_back(value); }
  void bytes(const void* data, size_t size) {
    if (size > 0) std::memcpy(extend(size), data, size);
  }
  void varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) byte(static_cast<uint8_t>(value | 0x80));
    byte(static_cast<uint8_t>(value));
  }
  void signed_varint(int64_t value) { varint(folded(value)); }

  // Integers as offsets from their least, in the fewest bytes each that is at least `min_width`.
  template <class T>
  void column(const Vector<T>& values, uint8_t min_width = 0) {
    T lowest = values.empty() ? 0 : values[0];
    T highest = lowest;
    for (const T value : values) {
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
    }
    const auto base = static_cast<uint64_t>(lowest);
    const unsigned needed = (std::bit_width(static_cast<uint64_t>(highest) - base) + 7) / 8;
    const uint8_t width = needed == 0 ? min_width : std::bit_ceil(needed);
    signed_varint(static_cast<int64_t>(base));
    byte(width);
    if (width == 0) return;
    with_width(width, [&]<class Stored>(Stored) {
      const size_t count = values.size();
      uint8_t* __restrict to = extend(count * sizeof(Stored));
      const T* __restrict from = values.data();
      for (size_t index = 0; index < count; ++index) {
        const auto offset = static_cast<Stored>(static_cast<uint64_t>(from[index]) - base);
        std::memcpy(to + index * sizeof offset, &offset, sizeof offset);
      }
    });
  }

  // An ascending list that is not empty.
  void names(const Names& names);

 private:
  uint8_t* extend(size_t size) {
    out_.resize(out_.size() + size);
    return out_.data() + out_.size() - size;
  }

  Bytes& out_;
};

// Reads what Writer wrote, and never past the end.
class Reader {
 public:
  explicit Reader(ByteSpan in) : rest_(in) {}

  ByteSpan rest() const { return rest_; }

  ByteSpan bytes(uint64_t size) {
    require_intact(size <= rest_.size(), "it ends early");
    const ByteSpan taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }
  uint8_t byte() { return bytes(1)[0]; }
  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t next = byte();
      value |= (next & 0x7F) << shift;
      if (next < 0x80) return value;
    }
    throw_damaged("a number is too long");
  }
  uint64_t varint_up_to(uint64_t highest) {
    const uint64_t value = varint();
    require_intact(value <= highest, "a number is out of range");
    return value;
  }
  int64_t signed_varint() { return unfolded(varint()); }

  // Values wrap to T; the caller checks their range.
  template <class T>
  Vector<T> column(size_t count) {
    const auto base = static_cast<uint64_t>(signed_varint());
    const uint8_t width = byte();
    const uint8_t* __restrict from = bytes(count * width).data();
    Vector<T> values;
    values.reserve(count + line_padding);
    values.resize(count);
    T* __restrict to = values.data();
    if (width == 0) {
      std::fill_n(to, count, static_cast<T>(base));
      return values;
    }
    with_width(width, [&]<class Stored>(Stored offset) {
      for_each_step(count, [&](size_t index) {
        std::memcpy(&offset, from + index * sizeof offset, sizeof offset);
        to[index] = static_cast<T>(base + offset);
      });
    });
    return values;
  }

  void skip_column(size_t count) {
    varint();
    bytes(count * byte());
  }

  // Checks that they ascend, and that each is well formed.
  Names names(NameKind kind, size_t count);

 private:
  ByteSpan rest_;
};

}  // namespace itemsets
