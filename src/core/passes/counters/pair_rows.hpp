// For some items, the sums of their pairs with every other.
#pragma once

#include "core/partners/pairs.hpp"
#include "core/passes/counters/ranked_lines.hpp"

namespace itemsets::passes {

struct PairRow {
  Rank item = 0;
  uint64_t basket_lines = 0;  // of the item's baskets
  // A power of two, or 0 for none. Only so many partners, the best sellers, then have sums of their own. The
  // rest share buckets by the remainder of their rank, and a bucket's sums bound those of its partners.
  uint32_t bucket_count = 0;
  Vector<uint32_t> opened{};  // buckets whose partners have their own sums after all

  auto fields(this auto& self) {
    return std::tie(self.item, self.basket_lines, self.bucket_count, self.opened);
  }
};

class PairRowCounter final : public Counter {
 public:
  static constexpr uint8_t kind = 5;

  struct Order {
    ItemList items;  // all that there are
    Vector<PairRow> rows{};

    auto fields(this auto& self) { return std::tie(self.items, self.rows); }
  };

  struct Entry {
    uint64_t weight = 0;
    Utility utility = 0;
    Count support = 0;
    Rank partner = 0;  // for a bucket, its number plus that of the items

    auto fields(this auto& self) { return std::tie(self.weight, self.utility, self.support, self.partner); }
    PairSums sums() const { return {weight, utility, support}; }
  };

  explicit PairRowCounter(Order order);

  static size_t bytes_for(const PairRow& row, size_t item_count);

  void add(const Batch& batch) override;
  void save_order(Writer& out) const override { put(out, order_); }
  void save(Writer& out) override;
  void merge(Reader& saved) override;

  const Vector<PairRow>& rows() const { return order_.rows; }
  // Each partner or bucket once, in no order. Frees the row.
  Vector<Entry> take_entries(size_t row);

 private:
  struct Table {
    // The best sellers, the buckets, and the partners of the opened ones; or if that is more, one for each
    // line.
    Vector<Entry> entries;
    Vector<uint32_t> first_entries;  // by bucket, if any is opened; 0 for one that is not
    bool is_by_line;
  };

  static size_t width_of(const PairRow& row, size_t item_count);
  void add_basket(size_t row, const Batch& batch, Count basket, std::span<const Rank> rank_of);
  void add_entry(size_t row, Entry entry);

  Order order_;
  Rank item_count_;
  Dictionary dictionary_;
  Vector<uint32_t> row_of_;  // by rank
  Vector<Table> tables_;
  Vector<uint32_t> places_;  // by rank; all zero between rows
};

}  // namespace itemsets::passes
