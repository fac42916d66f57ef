// Which baskets hold an itemset.
#pragma once

#include "core/baskets/batch.hpp"
#include "core/baskets/lists.hpp"

namespace itemsets {

// For each item a bitmap of its baskets, of which only the words that have a basket are kept.
class BasketIndex {
 public:
  explicit BasketIndex(const Batch& batch);

  // The baskets that hold all of these items, ascending. Valid until the next call.
  const Vector<Count>& find(std::span<const ItemId> items);
  // From now on, the baskets last found count as lacking those items.
  void remove_found();

  // The steps that all searches have taken.
  size_t work() const { return work_; }

 private:
  struct Word {
    uint32_t number;
    uint64_t baskets;
  };

  // Calls use(word, bits) with the item's own bits for each found word. A word that the item lacks comes with
  // no baskets, so that no branch is mispredicted.
  template <class Use>
  void meet(ItemId item, const Use& use);

  size_t word_count_;
  Lists word_numbers_;       // by item
  Vector<uint64_t> bits_;    // beside word_numbers_.members
  Vector<uint32_t> places_;  // by word number: where it lay in the last list that was spread out
  Vector<ItemId> sought_;
  Vector<Word> found_words_;
  Vector<Count> found_;
  size_t work_ = 0;
};

}  // namespace itemsets
