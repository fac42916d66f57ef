// Item names and basket keys, independent of any SQL type.
#pragma once

#include <compare>
#include <cstdint>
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

// Views `text`, which is already in the kind's own form. Not for integers.
Name name_of(NameKind kind, std::string_view text);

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

  void reserve(size_t count) {
    orders_.reserve(count);
    if (kind_ != NameKind::integer) ends_.reserve(count);
  }
  void push_back(Name name) {
    if (kind_ != NameKind::integer) push_text(name.text);
    orders_.push_back(name.order);
  }

  bool is_ascending() const;
  // For an ascending list.
  std::optional<uint32_t> find(Name name) const;

  bool operator==(const Names&) const = default;

 private:
  void push_text(std::string_view text);

  NameKind kind_ = NameKind::integer;
  Vector<int64_t> orders_;
  Vector<char> text_;
  Vector<size_t> ends_;
};

}  // namespace itemsets
