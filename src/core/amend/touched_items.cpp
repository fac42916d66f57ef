#include "core/amend/touched_items.hpp"

#include <algorithm>

#include "core/baskets/dictionary.hpp"
#include "core/baskets/edit.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Once more than this part of a window has changed, the earlier answer is seldom of use.
constexpr size_t changed_part = 64;
constexpr size_t spare_lines = 64;

// The segments of a value that the other lacks.
Value only_in(const Value& value, const Value& other) {
  HashMap<uint64_t, int64_t> copies;
  for (const Segment& segment : other.segments()) ++copies[segment.fingerprint];
  Vector<Segment> own;
  for (const Segment& segment : value.segments())
    if (copies[segment.fingerprint]-- <= 0) own.push_back(segment);
  return Value(std::move(own));
}

bool are_alike(const Value& part, const Value& window) {
  return part.segments().empty() || (part.segments()[0].key_kind == window.segments()[0].key_kind &&
                                     part.segments()[0].item_kind == window.segments()[0].item_kind);
}

bool same_lines(const Batch& one, Count basket, const Batch& other, Count other_basket) {
  const auto amount = [](const Batch& batch, uint32_t line) {
    return static_cast<__int128>(batch.utilities[line]) * powers_of_ten[max_decimals - batch.decimals];
  };
  if (one.items_of(basket).size() != other.items_of(other_basket).size()) return false;
  for (uint32_t line = one.starts[basket], twin = other.starts[other_basket]; line < one.starts[basket + 1];
       ++line, ++twin) {
    if (one.item_names[one.items[line]] != other.item_names[other.items[twin]] ||
        amount(one, line) != amount(other, twin))
      return false;
  }
  return true;
}

// Adds the item of each line of the baskets that the other batch lacks, or has otherwise.
void add_unlike_baskets(const Batch& batch, const Batch& other, Names& items) {
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint();
    const std::optional<Count> twin = other.keys.find(batch.keys[basket]);
    if (twin && same_lines(batch, basket, other, *twin)) continue;
    for (const ItemId item : batch.items_of(basket)) items.push_back(batch.item_names[item]);
  }
}

}  // namespace

std::optional<Names> touched_items(const Value& gone, const Value& come, const Value& window) {
  if (window.segments().empty() || !are_alike(gone, window) || !are_alike(come, window)) return std::nullopt;
  const Value lost = only_in(gone, come);
  const Value gained = only_in(come, gone);
  if (lost.line_count() + gained.line_count() > window.line_count() + spare_lines) return std::nullopt;
  const Batch before = decode(lost);
  const Batch after = decode(gained);
  Names items(window.segments()[0].item_kind);
  add_unlike_baskets(before, after, items);
  add_unlike_baskets(after, before, items);
  if (items.size() > window.line_count() / changed_part + spare_lines || !keys_lie_apart(window))
    return std::nullopt;

  Names left(before.keys.kind());
  for (Count basket = 0; basket < before.basket_count(); ++basket)
    if (!after.keys.find(before.keys[basket])) left.push_back(before.keys[basket]);
  if (holds_any(window, left)) return std::nullopt;
  return rank_names(items).distinct;
}

}  // namespace itemsets
