// The baskets in which bundles are sought, with their size classes.
#pragma once

#include "core/bundles/chance.hpp"
#include "core/frequent/ranked_baskets.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {

// What the test against chance needs to know of some baskets.
class SupportSource {
 public:
  virtual ~SupportSource() = default;

  virtual ClassCounts class_sizes() const = 0;
  virtual ClassCounts class_supports_of(Rank rank) const = 0;
  // For two or more items.
  virtual void count_supports(std::span<const Rank> itemset, std::span<Count> supports) const = 0;
};

// A basket's class goes by all its items, those without a rank too.
class ClassedBaskets final : public RankedBaskets, public SupportSource {
 public:
  ClassedBaskets(const Batch& batch, Vector<ItemId> items);

  size_t class_count() const { return class_sizes_.size(); }
  ClassCounts class_sizes() const override { return class_sizes_; }
  uint8_t class_of(Count basket) const { return classes_[basket]; }
  ClassCounts class_supports_of(Rank rank) const override {
    return {item_supports_.data() + rank * class_count(), class_count()};
  }
  void count_supports(std::span<const Rank> itemset, std::span<Count> supports) const override;

  // Calls visit(lines), with the line of each item, for each basket that holds them all.
  template <class Visit>
  void for_each_holder(std::span<const Rank> itemset, const Visit& visit) const {
    Vector<uint32_t> lines(itemset.size());
    const Rank rarest = rarest_of(itemset);
    for (const Sale& sale : sales_of(rarest)) {
      checkpoint();
      if (!holds_rest(sale.basket, itemset, rarest)) continue;
      std::ranges::transform(itemset, lines.begin(), [&](Rank rank) { return line_near(sale.basket, rank); });
      visit(std::span<const uint32_t>(lines));
    }
  }

 private:
  void index_item(Rank rank);
  Rank rarest_of(std::span<const Rank> itemset) const;
  // The item's line, if the basket has one. The basket is not empty.
  uint32_t line_near(Count basket, Rank rank) const;
  bool holds_rest(Count basket, std::span<const Rank> itemset, Rank held) const;
  uint32_t bit_of(Count basket) const { return basket + bit_shifts_[classes_[basket]]; }

  Vector<Count> class_sizes_;
  Vector<uint8_t> classes_;      // by basket
  Vector<Count> item_supports_;  // by rank, then by class
  // A common item has a bitmap of its baskets, in which each class begins a word.
  Vector<Vector<uint64_t>> bitmaps_;  // by rank
  Vector<uint32_t> first_words_{0};   // by class, and one more
  Vector<uint32_t> bit_shifts_;       // by class: from a basket's number to its bit's
};

}  // namespace itemsets
