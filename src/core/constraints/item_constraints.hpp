// Which items an answer may hold: containing, containing_any and excluding.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/baskets/value.hpp"

namespace itemsets {

// Items as the user wrote them.
using WrittenItems = std::vector<std::string>;
// Without a list every item will do; with an empty one, none.
using WrittenChoice = std::optional<WrittenItems>;

struct ItemConstraints {
  WrittenItems containing;
  WrittenChoice containing_any;
  WrittenItems excluding;

  bool operator==(const ItemConstraints&) const = default;
};

// All the value's baskets, as if the lines of those items were absent.
Batch decode_without(const Value& value, const WrittenItems& excluding);

// Here and below, `names` ascend, and an item is a place in them.
std::optional<ItemId> find_item(const Names& names, std::string_view written);

// Those that are known: ascending, each once.
Vector<ItemId> find_items(const Names& names, const WrittenItems& written);

// The items that will do for containing_any, among, and their like.
class ItemChoice {
 public:
  ItemChoice(const Names& names, const WrittenChoice& written);

  bool is_limited() const { return is_limited_; }
  bool has(ItemId item) const { return !is_limited_ || marks_[item] != 0; }
  bool has_any_of(std::span<const ItemId> items) const;

 private:
  bool is_limited_;
  Vector<uint8_t> marks_;
};

// containing and containing_any, for the items of one batch. Excluded items are gone from it already.
class ItemFilter {
 public:
  ItemFilter(const Names& names, const ItemConstraints& constraints);

  // False if containing names an unknown item, or containing_any no known one.
  bool is_satisfiable() const { return is_satisfiable_; }
  // Ascending.
  std::span<const ItemId> required() const { return required_; }
  const ItemChoice& any_of() const { return any_of_; }

  // The items may come in any order.
  bool admits(std::span<const ItemId> items) const;

 private:
  Vector<ItemId> required_;
  ItemChoice any_of_;
  bool is_satisfiable_;
};

}  // namespace itemsets
