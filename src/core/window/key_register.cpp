#include "core/window/key_register.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

bool ranges_lie_apart(const WindowBatches& batches) {
  if (batches.size() < 2) return true;
  Vector<std::pair<Name, Name>> ranges;
  ranges.reserve(batches.size());
  for (const auto& batch : batches)
    if (batch->keys.size() > 0) ranges.emplace_back(batch->keys[0], batch->keys[batch->keys.size() - 1]);
  if (!std::ranges::is_sorted(ranges)) std::ranges::sort(ranges);
  const auto meet = [](const auto& one, const auto& next) { return one.second >= next.first; };
  return std::ranges::adjacent_find(ranges, meet) == ranges.end();
}

}  // namespace

bool KeyRegister::add(const WindowBatches& batches, size_t first_new) {
  if (hashes_.empty()) {
    if (ranges_lie_apart(batches)) return true;
    first_new = 0;
  }
  for (const auto& batch : std::span(batches).subspan(first_new)) {
    for (size_t basket = 0; basket < batch->keys.size(); ++basket) {
      checkpoint(basket);
      if (!hashes_.emplace(NameHash()(batch->keys[basket]), true).second) return false;
    }
  }
  return true;
}

void KeyRegister::remove(const WindowBatch& batch) {
  for (size_t basket = 0; basket < batch.keys.size() && !hashes_.empty(); ++basket) {
    checkpoint(basket);
    hashes_.erase(NameHash()(batch.keys[basket]));
  }
}

}  // namespace itemsets
