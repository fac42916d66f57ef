// Item names and basket keys, independent of any SQL type.
#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "core/runtime/hash.hpp"
#include "core/runtime/memory.hpp"

namespace itemsets {

// The numbers are stored in values.
enum class NameKind : uint8_t { integer = 0, numeric = 1, text = 2 };

// Compares in result order: numbers by value, text by its bytes.
struct Name {
  // An integer itself; otherwise a summary of the text that settles most comparisons.
  int64_t order = 0;
  // Empty for an integer. A numeric has no exponent, and no leading or trailing zero to spare.
  std::string_view text;

  bool operator==(const Name&) const = default;
  std::strong_ordering operator<=>(const Name& other) const {
    if (order != other.order) return order <=> other.order;
    // Only negative numerics have both a negative order and text.
    return order < 0 ? other.text <=> text : text <=> other.text;
  }
};

struct NameHash {
  size_t operator()(const Name& name) const {
    return name.text.empty() ? WordHash()(static_cast<uint64_t>(name.order)) : TextHash()(name.text);
  }
};

template <class T>
T load_bytes(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// The first eight bytes as they lie in memory, padded with zeros.
inline uint64_t leading_word(std::string_view text) {
  const size_t size = text.size();
  const auto part = [&]<class T>(T, size_t at) {
    return uint64_t{load_bytes<T>(text.data() + at)} << 8 * at;
  };
  if (size >= sizeof(uint64_t)) return part(uint64_t{}, 0);
  if (size >= sizeof(uint32_t)) return part(uint32_t{}, 0) | part(uint32_t{}, size - sizeof(uint32_t));
  return size == 0 ? 0 : part(uint8_t{}, 0) | part(uint8_t{}, size / 2) | part(uint8_t{}, size - 1);
}

// As ==, but without a call for the sizes of most codes and of uuids.
inline bool same_text(std::string_view left, std::string_view right) {
  const size_t last_word = left.size() - sizeof(uint64_t);
  if (left.size() != right.size() || last_word > sizeof(uint64_t)) return left == right;
  const auto difference = [&](size_t at) {
    return load_bytes<uint64_t>(left.data() + at) ^ load_bytes<uint64_t>(right.data() + at);
  };
  return (difference(0) | difference(last_word)) == 0;
}

// Not eight, so that the order of a text is never negative.
inline constexpr size_t text_order_bytes = 7;

inline int64_t text_order(uint64_t leading) { return static_cast<int64_t>(__builtin_bswap64(leading) >> 8); }

int64_t numeric_order(std::string_view text);

// Views `text`, which is already in the kind's own form. Not for integers.
inline Name name_of(NameKind kind, std::string_view text) {
  return {kind == NameKind::numeric ? numeric_order(text) : text_order(leading_word(text)), text};
}

// Reads a name as a user may write it ("007", "1.50"), into `storage`. Nothing if no name is written so.
std::optional<Name> parse_name(NameKind kind, std::string_view written, std::string& storage);

std::string to_text(NameKind kind, Name name);

// A list of names of one kind, which owns their text.
class Names {
 public:
  Names() = default;
  explicit Names(NameKind kind) : kind_(kind) {}
  explicit Names(Vector<int64_t> integers) : orders_(std::move(integers)) {}

  NameKind kind() const { return kind_; }
  uint32_t size() const { return static_cast<uint32_t>(orders_.size()); }
  const Vector<int64_t>& orders() const { return orders_; }
  size_t text_bytes() const { return text_.size(); }

  Name operator[](size_t index) const {
    if (kind_ == NameKind::integer) return {orders_[index], {}};
    const size_t begin = index == 0 ? 0 : ends_[index - 1];
    return {orders_[index], {text_.data() + begin, ends_[index] - begin}};
  }
  std::string text(size_t index) const { return to_text(kind_, (*this)[index]); }

  void reserve(size_t count, size_t text_bytes = 0) {
    orders_.reserve(count);
    if (kind_ == NameKind::integer) return;
    ends_.reserve(count);
    text_.reserve(text_bytes);
  }
  void push_back(Name name) {
    if (kind_ != NameKind::integer) push_text(name.text);
    orders_.push_back(name.order);
  }
  void append(const Names& others);

  bool is_ascending() const;
  // For an ascending list.
  std::optional<uint32_t> find(Name name) const;
  // The same for a name as a user may write it.
  std::optional<uint32_t> find_written(std::string_view written) const;

  bool operator==(const Names&) const = default;

 private:
  [[gnu::noinline]] void push_text(std::string_view text);

  NameKind kind_ = NameKind::integer;
  Vector<int64_t> orders_;
  Vector<char> text_;
  Vector<size_t> ends_;
};

}  // namespace itemsets
