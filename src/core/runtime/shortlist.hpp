#pragma once

#include <algorithm>

#include "core/runtime/memory.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

// push_back for a list that may grow so long that moving it would hold up a cancel.
template <class T>
void append_with_checkpoints(Vector<T>& list, T entry) {
  if (list.size() == list.capacity()) [[unlikely]] {
    Vector<T> longer;
    longer.reserve(std::max<size_t>(2 * list.size(), 8));
    for_each_step(list.size(), [&](size_t at) { longer.push_back(std::move(list[at])); });
    list = std::move(longer);
  }
  list.push_back(std::move(entry));
}

// The best few of all that it is offered. is_better(one, other) is a total order, so the order of the offers
// does not matter.
template <class T, class IsBetter>
class Shortlist {
 public:
  explicit Shortlist(uint64_t places, IsBetter is_better = {}) : places_(places), is_better_(is_better) {}

  // What an offer has to beat. Null while there is room, and if there never was any.
  const T* last() const { return is_full() && places_ > 0 ? &kept_.front() : nullptr; }

  void offer(T entry) {
    if (!is_full()) {
      append_with_checkpoints(kept_, std::move(entry));
      if (is_full()) std::ranges::make_heap(kept_, attentive_order());
    } else if (places_ > 0 && is_better_(entry, kept_.front())) {
      replace_last(std::move(entry));
    }
  }

  // Leaves the list empty.
  Vector<T> take_unordered() { return std::exchange(kept_, {}); }
  Vector<T> take_best_first() {
    std::ranges::sort(kept_, attentive_order());
    return take_unordered();
  }

 private:
  bool is_full() const { return kept_.size() >= places_; }

  auto attentive_order() const {
    return [this](const T& one, const T& other) {
      checkpoint();
      return is_better_(one, other);
    };
  }

  // One pass down the heap, where the standard functions would take two.
  void replace_last(T entry) {
    size_t hole = 0;
    for (size_t child = 1; child < kept_.size(); child = 2 * hole + 1) {
      if (child + 1 < kept_.size()) child += is_better_(kept_[child], kept_[child + 1]) ? 1 : 0;
      if (!is_better_(entry, kept_[child])) break;
      kept_[hole] = std::move(kept_[child]);
      hole = child;
    }
    kept_[hole] = std::move(entry);
  }

  uint64_t places_;
  [[no_unique_address]] IsBetter is_better_;
  Vector<T> kept_;  // once it is full, a heap with the last on top
};

}  // namespace itemsets
