// Where the keys of some batches lie. If no two ranges meet, no basket is in two batches.
#pragma once

#include "core/passes/counter.hpp"

namespace itemsets::passes {

class KeyRanges {
 public:
  // The keys of one batch, ascending.
  void add(const Names& keys);
  void save(Writer& out);
  void merge(Reader& saved);

  bool may_meet();
  // Whether those of different processes may.
  bool may_meet_across_parts() const { return meet_across_; }

 private:
  struct Key {
    int64_t order = 0;
    Vector<char> text;

    auto fields(this auto& self) { return std::tie(self.order, self.text); }
    Name name() const { return {order, {text.data(), text.size()}}; }
  };
  struct Range {
    Key low;
    Key high;

    auto fields(this auto& self) { return std::tie(self.low, self.high); }
  };

  // Joins the ranges that meet, and returns whether any did.
  bool join();

  Vector<Range> ranges_;
  size_t joined_count_ = 0;
  bool meet_within_ = false;
  bool meet_across_ = false;
};

}  // namespace itemsets::passes
