#include "core/constraints/item_constraints.hpp"

#include <algorithm>

#include "core/baskets/edit.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

Batch decode_without(const Value& value, const WrittenItems& excluding) {
  return without_items(decode(value), excluding);
}

std::optional<ItemId> find_item(const Names& names, std::string_view written) {
  checkpoint();
  return names.find_written(written);
}

Vector<ItemId> find_items(const Names& names, const WrittenItems& written) {
  Vector<ItemId> items;
  for (const std::string& text : written)
    if (const auto item = find_item(names, text)) items.push_back(*item);
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  return items;
}

ItemChoice::ItemChoice(const Names& names, const WrittenChoice& written) : is_limited_(written.has_value()) {
  if (!written) return;
  marks_.assign(names.size(), 0);
  for (const std::string& text : *written)
    if (const auto item = find_item(names, text)) marks_[*item] = 1;
}

bool ItemChoice::has_any_of(std::span<const ItemId> items) const {
  return std::ranges::any_of(items, [&](ItemId item) { return has(item); });
}

ItemFilter::ItemFilter(const Names& names, const ItemConstraints& constraints)
    : required_(find_items(names, constraints.containing)), any_of_(names, constraints.containing_any) {
  const auto is_known = [&](const std::string& written) { return find_item(names, written).has_value(); };
  is_satisfiable_ =
      std::ranges::all_of(constraints.containing, is_known) &&
      (!constraints.containing_any || std::ranges::any_of(*constraints.containing_any, is_known));
}

bool ItemFilter::admits(std::span<const ItemId> items) const {
  const auto is_held = [&](ItemId item) { return std::ranges::contains(items, item); };
  return is_satisfiable_ && any_of_.has_any_of(items) && std::ranges::all_of(required_, is_held);
}

}  // namespace itemsets
