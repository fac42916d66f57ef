#include "core/baskets/item_names.hpp"

#include <cctype>

#include "core/baskets/linked.hpp"

namespace itemsets {

std::optional<Name> parse_uuid(std::string_view written, std::string& storage) {
  constexpr std::string_view layout = "00000000-0000-0000-0000-000000000000";
  storage.clear();
  for (const unsigned char c : written) {
    if (std::string_view("-{} ").contains(static_cast<char>(c))) continue;
    if (std::isxdigit(c) == 0 || storage.size() == layout.size()) return std::nullopt;
    if (layout[storage.size()] == '-') storage += '-';
    storage += static_cast<char>(std::tolower(c));
  }
  if (storage.size() < layout.size()) return std::nullopt;
  return name_of(NameKind::text, storage);
}

Names decode_item_names(const Segment& segment) {
  if (segment.encoding == Encoding::linked) return decode_links(segment).second;
  Reader in(segment.payload);
  in.names(segment.key_kind, segment.basket_count);
  return in.names(segment.item_kind, segment.item_count);
}

}  // namespace itemsets
