// Finding the items that a user names.
#pragma once

#include "core/baskets/segment.hpp"

namespace itemsets {

// Reads a uuid in any spelling, into `storage`. A value holds uuids as text, and does not say that they are
// uuids.
std::optional<Name> parse_uuid(std::string_view written, std::string& storage);

// Asks find(name) for what a user wrote: as it is written, and failing that as a uuid.
template <class Find>
std::optional<uint32_t> find_written(NameKind kind, std::string_view written, const Find& find) {
  std::string storage;
  auto name = parse_name(kind, written, storage);
  const std::optional<uint32_t> found = name ? find(*name) : std::nullopt;
  if (found || kind != NameKind::text) return found;
  name = parse_uuid(written, storage);
  return name ? find(*name) : std::nullopt;
}

// Ascending. Far quicker than decoding its lines.
Names decode_item_names(const Segment& segment);

}  // namespace itemsets
