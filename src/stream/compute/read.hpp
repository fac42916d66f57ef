// What a reader sees. It runs inside guard(), a CallMemory and as_owner().
#pragma once

#include "stream/compute/update.hpp"

namespace itemsets::stream {

// Calls use(store) with a store that has the view's answers for the active snapshot.
void with_answers(const Stream& stream, const View& view, const std::optional<GroupKey>& only_group,
                  const std::function<void(const Store&)>& use);

// The same with what the last refresh stored for one group, reserves included, however much has been sold
// since.
void with_last_answers(const Stream& stream, const View& view, const GroupKey& group,
                       const std::function<void(const Store&)>& use);

// A SERIALIZABLE reader has to take the predicate locks of a query on the window.
inline Update::Basis readers_basis() {
  return IsolationIsSerializable() ? Update::Basis::source_alone : Update::Basis::stored_lines;
}

class NoStore final : public Store {
  void scan(Shelf, uint64_t, std::optional<uint64_t>, const Visit&) const override {}
};

// What is stored for the stream as it is now defined, which the active snapshot may be too old to show.
std::unique_ptr<Store> readers_store(const Stream& stream);

}  // namespace itemsets::stream
