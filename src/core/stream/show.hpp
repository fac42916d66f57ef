// The rows of a view, from a store that is up to date.
#pragma once

#include "core/stream/history.hpp"
#include "core/stream/views.hpp"

namespace itemsets::stream {

// What the rows of one group and window share.
struct Heading {
  const GroupKey& group;
  const Range& range;
  bool is_full;
  Instant computed_at;
};

struct Viewer {
  std::function<void(const Heading&)> begin;
  // A cell for each of the part's columns. That of a label is the text of what it names.
  std::function<void(std::span<const Cell>)> row;
};

void show(const Store& store, const View& view, const std::optional<GroupKey>& only_group,
          const Viewer& viewer);

}  // namespace itemsets::stream
