// The rows of an answer, in a form that outlives a process and a release.
#pragma once

#include <variant>

#include "core/baskets/batch.hpp"
#include "core/stream/record.hpp"
#include "core/stream/source.hpp"

namespace itemsets::stream {

// The order of the alternatives is stored. A text is UTF-8; the items of a set are joined by item_separator.
using Cell = std::variant<std::monostate, bool, int64_t, double, Decimal, std::string_view>;
inline constexpr char item_separator = '\0';

inline Cell known_if(bool is_known, Cell cell) { return is_known ? cell : Cell(); }
inline Cell whole(std::integral auto number) { return static_cast<int64_t>(number); }

std::string itemset_text(const Names& names, std::span<const ItemId> items);

class Rows {
 public:
  void add(std::span<const Cell> cells);
  void add(std::initializer_list<Cell> cells) { add(std::span(cells)); }

  // Stands for an answer that memory did not allow, where that must not hold up the others.
  static Rows refusal() {
    Rows rows;
    rows.add({});
    return rows;
  }

  // Visits `width` cells: those that a row lacks are NULL.
  void for_each(size_t width, const std::function<void(std::span<const Cell>)>& visit) const;

  auto fields(this auto& self) { return std::tie(self.bytes_); }
  bool operator==(const Rows&) const = default;

 private:
  Bytes bytes_;
};

// One part of one group's answer for one window.
struct StoredAnswer {
  GroupKey group;
  uint64_t digest = 0;  // of the question and the lines
  Instant computed_at = 0;
  Rows rows;

  auto fields(this auto& self) { return std::tie(self.group, self.digest, self.computed_at, self.rows); }
};

}  // namespace itemsets::stream
