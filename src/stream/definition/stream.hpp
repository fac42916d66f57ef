// A stream is a foreign table, its anchor. The anchor's options are the definition, and its constraints name
// its other objects and the labels. Its owner owns the stream, and the views that users read select from it.
#pragma once

#include "stream/definition/definition.hpp"

extern "C" {
#include <utils/acl.h>
}

namespace itemsets::stream {

// The anchor's constraints.
inline constexpr const char* lines_link = "lines";
inline constexpr const char* dump_link = "dump";
inline constexpr const char* labels_link = "item_labels";

struct Stream {
  Oid id;  // of the anchor
  Oid owner;
  Oid schema;
  const char* name;
  Definition definition;  // without what the objects hold
  TransactionId defined_by;

  bool is_suspended() const { return definition.flag(arg::suspended); }
  bool is_in_background() const { return definition.is(arg::refresh, "background") && !is_suspended(); }
  bool is_owned_by(Oid role) const { return has_privs_of_role(role, owner); }

  std::optional<Oid> linked(const char* constraint) const;
  // The same, if it is the owner's and of that kind.
  std::optional<Oid> own_part(const char* constraint, char kind) const;
  std::optional<Oid> own_lines_view() const { return own_part(lines_link, RELKIND_VIEW); }
  // Or an error that says why there is none.
  Oid lines_view() const;
};

inline const char* anchor_name(const char* stream) { return psprintf("_%s_stream", stream); }
inline const char* lines_name(const char* stream) { return psprintf("_%s_lines", stream); }

bool is_anchor(Oid relation);
List* all_anchors();

// Locks the anchor. Nothing if it has been dropped.
std::optional<Stream> try_open_stream(Oid anchor, LOCKMODE mode);
Stream open_stream(Oid anchor, LOCKMODE mode);

// One refresh or change of a stream runs at a time. Writers and readers never wait for this lock.
inline constexpr LOCKMODE upkeep_lock = ShareUpdateExclusiveLock;
void require_writable();

struct StreamName {
  const char* schema;  // nullptr if none was given
  const char* name;
};
StreamName parse_stream_name(NullableDatum written);

// On the search path.
std::optional<Oid> find_anchor(const StreamName& name);
// These raise an error instead. Neither locks the stream.
Oid existing_anchor(NullableDatum written);
Oid owned_anchor(NullableDatum written);

// By their place in views(), wherever they were moved and whatever they are now called. A view counts only if
// it is the stream's owner's.
struct PublicViews {
  std::array<std::optional<Oid>, most_views> ids = {};

  ViewSet existing() const;
  std::optional<Oid> ending(std::string_view ending) const { return ids[view_ending(ending)->place]; }
};
PublicViews views_of(const Stream& stream);

}  // namespace itemsets::stream
