// The baskets in which bundles are sought: in order of size class, with their lines in search order.
#pragma once

#include "core/baskets/item_sales.hpp"
#include "core/bundles/chance.hpp"
#include "core/constraints/search_order.hpp"

namespace itemsets {

// It has only the lines whose item has a rank, and only the baskets with two such lines. Size classes and
// their counts are those of the whole batch.
class ClassedBaskets {
 public:
  ClassedBaskets(const Batch& batch, const SearchOrder& order);

  size_t class_count() const { return class_sizes_.size(); }
  ClassCounts class_sizes() const { return class_sizes_; }
  ClassCounts supports_of(Rank rank) const {
    return {item_supports_.data() + rank * class_count(), class_count()};
  }
  // For two items or more.
  void count_supports(std::span<const Rank> itemset, std::span<Count> supports) const;

  // Calls visit(lines), with the line of each item, for each basket that holds them all.
  template <class Visit>
  void for_each_holder(std::span<const Rank> itemset, const Visit& visit) const {
    Vector<uint32_t> lines(itemset.size());
    for (const Sale& sale : sales[rarest_of(itemset)]) {
      checkpoint();
      size_t found = 0;
      while (found < lines.size() && (lines[found] = line_of(sale.basket, itemset[found])) != no_line)
        ++found;
      if (found == lines.size()) visit(std::span<const uint32_t>(lines));
    }
  }

  Vector<uint32_t> starts{0};
  Vector<uint8_t> classes;  // by basket
  Vector<Rank> ranks;
  Vector<Utility> utilities;
  ItemSales sales;  // by rank

 private:
  static constexpr uint32_t no_line = UINT32_MAX;

  void add_basket(const Batch& batch, Count basket, const SearchOrder& order);
  void make_bitmaps(Rank rank_count);
  Rank rarest_of(std::span<const Rank> itemset) const;
  uint32_t line_of(Count basket, Rank rank) const;
  bool holds(Count basket, Rank rank) const;

  Vector<Count> class_sizes_;
  Vector<Count> item_supports_;  // by rank, then by class
  // A common item has a bitmap of its baskets, in which each class begins a word.
  Vector<Vector<uint64_t>> bitmaps_;  // by rank
  Vector<uint32_t> first_words_;      // by class, and one more
  Vector<uint32_t> bit_shifts_;       // by class: from a basket's number to its bit's
};

}  // namespace itemsets
