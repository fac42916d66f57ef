#pragma once

#include "core/baskets/batch.hpp"

namespace itemsets {

// Owns many short lists of items, which never move. Freeing millions of them one by one would hold up a
// cancel.
class ItemStore {
 public:
  std::span<ItemId> keep(std::span<const ItemId> items) {
    const std::span<ItemId> place = room_for(items.size());
    std::ranges::copy(items, place.begin());
    return place;
  }

  // Lets a later list of the same size take its place.
  void release(std::span<ItemId> list) {
    if (list.size() >= released_.size()) released_.resize(list.size() + 1);
    released_[list.size()].push_back(list.data());
  }

 private:
  // A page: little for a few lists, and few allocations for many.
  static constexpr size_t block_items = 1024;

  std::span<ItemId> room_for(size_t size) {
    if (size < released_.size() && !released_[size].empty()) {
      const std::span<ItemId> place(released_[size].back(), size);
      released_[size].pop_back();
      return place;
    }
    if (unused_.size() < size) unused_ = blocks_.emplace_back(std::max(size, block_items));
    return std::exchange(unused_, unused_.subspan(size)).first(size);
  }

  Vector<Vector<ItemId>> blocks_;
  std::span<ItemId> unused_;          // of the last block
  Vector<Vector<ItemId*>> released_;  // by size
};

}  // namespace itemsets
