// The argument group_key, which is a group's value as a user may write it.
#pragma once

#include "stream/identity.hpp"
#include "stream/source/lines.hpp"

namespace itemsets::stream {

// Nothing if it is NULL. Runs inside guard().
inline std::optional<GroupKey> group_argument(const Stream& stream, NullableDatum written) {
  if (written.isnull) return std::nullopt;
  return GroupKey(pg::call([&] {
    const Lines lines = lines_of(stream.lines_view());
    require(lines.group_key != nullptr, psprintf("stream \"%s\" has no groups", stream.name));
    const Oid type = type_is_enum(lines.group_type()) ? TEXTOID : lines.group_type();
    const Caller caller = become(GetUserId());
    use_time_zone(stream.definition);
    const std::string_view text = exact_text(value_from(c_string(written.value), type), type);
    return_to(caller);
    return text;
  }));
}

}  // namespace itemsets::stream
