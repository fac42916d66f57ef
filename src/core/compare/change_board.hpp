// The greatest changes found so far in one direction.
#pragma once

#include <mutex>
#include <thread>

#include "core/constraints/search_order.hpp"
#include "core/runtime/shortlist.hpp"

namespace itemsets {

// Wide enough for a utility times a number of baskets.
using WideAmount = __int128;

// What a period's utility is multiplied by. The sum is the change, times a positive constant.
struct Weights {
  int64_t before;
  int64_t after;
};

struct Change {
  WideAmount amount;
  Vector<ItemId> items;  // ascending

  bool operator<(const Change& other) const {
    return amount != other.amount ? amount > other.amount : wins_tie(items, other.items);
  }
};

// Threads share it.
class ChangeBoard {
 public:
  explicit ChangeBoard(uint64_t k) : changes_(k) {}

  // No change of less can place.
  WideAmount threshold() const {
    const auto lock = locked();
    return changes_.last() != nullptr ? changes_.last()->amount : 1;
  }

  bool admits(const Change& change) const {
    const auto lock = locked();
    return changes_.last() == nullptr || change < *changes_.last();
  }

  void offer(Change change) {
    const auto lock = locked();
    if (change.amount > 0) changes_.offer(std::move(change));
  }

  Vector<Change> ranked() && { return changes_.take_best_first(); }

 private:
  // The holder may be parked at a checkpoint, which waits for this thread to park too.
  std::unique_lock<std::mutex> locked() const {
    while (!mutex_.try_lock()) {
      checkpoint();
      std::this_thread::yield();
    }
    return {mutex_, std::adopt_lock};
  }

  mutable std::mutex mutex_;
  Shortlist<Change, std::less<>> changes_;
};

}  // namespace itemsets
