#include "core/stream/store.hpp"

namespace itemsets::stream {

void Draft::scan(Shelf shelf, uint64_t slot, std::optional<uint64_t> group, const Visit& visit) const {
  const auto first = changes_.lower_bound(Address{shelf, slot, group.value_or(0)});
  const auto end = changes_.upper_bound(Address{shelf, slot, group.value_or(UINT64_MAX)});
  for (const auto& [address, bytes] : std::ranges::subrange(first, end))
    if (bytes) visit(address.group, *bytes);
  if (cleared_.contains(std::pair{shelf, slot}) || (group && first != end)) return;
  base_.scan(shelf, slot, group, [&](uint64_t found, ByteSpan bytes) {
    if (!changes_.contains(Address{shelf, slot, found})) visit(found, bytes);
  });
}

}  // namespace itemsets::stream
