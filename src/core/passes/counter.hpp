// What a pass works out. Each kind of counter is made from an order, and its sums can be saved and merged, so
// that it may run wherever the batches are. Orders and saved sums come from SQL, and are checked like values.
#pragma once

#include "core/baskets/fields.hpp"
#include "core/constraints/item_constraints.hpp"

namespace itemsets::passes {

// Which of the stored lines count, and in what unit. It is the same for all the passes after the census.
struct Reading {
  WrittenItems excluding{};
  std::optional<uint64_t> max_basket_size{};
  // Ascending hashes of the keys whose baskets lie in several batches. Those are merged and counted apart.
  Vector<uint64_t> split_keys{};
  int decimals = 0;

  auto fields(this auto& self) {
    return std::tie(self.excluding, self.max_basket_size, self.split_keys, self.decimals);
  }

  // The baskets of a stored batch that are split, or else those that are not.
  Batch with_split_keys(Batch stored, bool are_split) const;
  // Takes whole baskets.
  Batch admitted(Batch batch) const;
};

class Counter {
 public:
  virtual ~Counter() = default;

  virtual void add_stored(const Segment& segment, const Reading& reading) {
    add(reading.admitted(reading.with_split_keys(decode(segment), false)));
  }
  // Whole baskets, as admitted.
  virtual void add(const Batch& batch) = 0;

  virtual void save_order(Writer& out) const = 0;
  // The counter is of no further use.
  virtual void save(Writer& out) = 0;
  virtual void merge(Reader& saved) = 0;
};

inline void require_fitting(bool holds) { require_intact(holds, "a pass's order and sums do not fit"); }

}  // namespace itemsets::passes
