// For some items, the sums of their pairs with every other.
#pragma once

#include "core/partners/pairs.hpp"
#include "core/passes/counters/ranked_lines.hpp"

namespace itemsets::passes {

class PairRowCounter final : public Counter {
 public:
  static constexpr uint8_t kind = 5;

  struct Order {
    ItemList items;  // all that there are
    Rank first_rank = 0;
    Vector<uint64_t> basket_lines;  // for each row: those of its item's baskets

    auto fields(this auto& self) { return std::tie(self.items, self.first_rank, self.basket_lines); }
  };

  explicit PairRowCounter(Order order);

  static size_t bytes_for(uint64_t basket_lines, size_t item_count) {
    return sizeof(Row) + std::min(basket_lines, item_count) * sizeof(Entry);
  }

  void add(const Batch& batch) override;
  void save_order(Writer& out) const override { put(out, order_); }
  void save(Writer& out) override;
  void merge(Reader& saved) override;

  // Calls visit(partner, sums) once for each other item in the row's baskets, and frees the row.
  template <class Visit>
  void take_row(size_t row, const Visit& visit) {
    for (const Entry& entry : take_entries(row))
      visit(entry.partner, PairSums{entry.weight, entry.utility, entry.support});
  }

 private:
  struct Entry {
    uint64_t weight = 0;
    Utility utility = 0;
    Count support = 0;
    Rank partner = 0;

    auto fields(this auto& self) { return std::tie(self.weight, self.utility, self.support, self.partner); }
  };
  // An entry for each rank, or else one for each line, whichever is fewer.
  using Row = Vector<Entry>;

  bool is_by_rank(size_t row) const { return order_.basket_lines[row] >= order_.items.ranks.size(); }
  void add_entry(size_t row, const Entry& entry);
  // Ascending, each partner once.
  Row take_entries(size_t row);

  Order order_;
  Dictionary dictionary_;
  Vector<Row> rows_;
};

}  // namespace itemsets::passes
