// Top-k high-utility itemsets of one window after another.
#pragma once

#include <memory>

#include "core/baskets/value.hpp"
#include "core/topk/itemset.hpp"
#include "core/topk/request.hpp"

namespace itemsets {

// What it keeps from earlier windows saves time, and never changes an answer.
class Miner {
 public:
  Miner();
  ~Miner();

  // The value has a segment at least, and need not outlive the call.
  void load(const Value& value, Scope scope);
  // Frees what it keeps.
  void forget();

  // Both are about the value last loaded, less the lines that its scope excludes.
  Count basket_count() const;
  Answer search(const Goal& goal);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace itemsets
