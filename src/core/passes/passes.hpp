// Running one call's passes over batches that need not fit in memory together.
#pragma once

#include <functional>

#include "core/passes/counters/census.hpp"
#include "core/passes/pass.hpp"
#include "core/passes/progress.hpp"

namespace itemsets::passes {

// Stored values that can be read again and again.
class Batches {
 public:
  virtual ~Batches() = default;

  // Until visit(value) returns false. Returns whether it came to the end.
  virtual bool for_each_row(const std::function<bool(ByteSpan)>& visit) = 0;
  // Gives the pass every row, or the sums of passes that have run elsewhere.
  virtual void feed(Pass& pass);
  // Whether rows would have to cross a network.
  virtual bool is_remote() const { return false; }
};

// A pass has seen other baskets than the first did.
struct BatchesChanged {};
struct SmallEnoughToFetch {};

// Whose sums may be on their way together.
inline constexpr size_t most_parts_at_once = 16;

class Passes {
 public:
  // `memory` decides how much each pass takes on, and never changes an answer.
  Passes(Batches& batches, size_t memory, std::optional<uint64_t> max_basket_size = std::nullopt)
      : batches_(batches), reading_{.max_basket_size = max_basket_size}, memory_(memory) {}

  // All the rows as one value, unless mining that would likely take too much memory.
  std::optional<Bytes> fetch_if_small();
  // Makes any further pass throw SmallEnoughToFetch, if that is so.
  void give_up_if_small_after(std::optional<uint32_t> pass_count) { most_passes_if_small_ = pass_count; }

  enum class Unit : uint8_t { as_stored, coarsest };
  // The passes that follow it have its unit, and leave out the same items.
  Census take_census(const CensusCounter::Order& order, Unit unit, WrittenItems excluding);

  template <class Kind>
  std::unique_ptr<Kind> run(typename Kind::Order order, Phase phase) {
    auto counter = std::make_unique<Kind>(std::move(order));
    run(Kind::kind, *counter, phase);
    return counter;
  }
  // Fetches the rows, and gives their baskets, each whole and once, with no item left out.
  void for_each_batch(const std::function<void(Batch)>& visit, Phase phase);

  // What the sums of one pass may take. Each process has them once, and this one also those on their way.
  size_t table_bytes() const;
  size_t memory() const { return memory_; }
  bool is_remote() const { return batches_.is_remote(); }
  uint32_t pass_count() const { return pass_count_; }

 private:
  void run(uint8_t kind, Counter& counter, Phase phase);
  void check_unchanged(const Extent& seen);
  bool is_small(const Extent& extent) const;
  // Returns whether there are any.
  bool join_split_baskets(KeyRanges& ranges);
  Vector<uint64_t> repeated_keys(bool across_parts, size_t most_lines);

  Batches& batches_;
  Reading reading_;
  size_t memory_;
  uint32_t pass_count_ = 0;
  std::optional<Extent> extent_;  // as the first pass saw it
  std::optional<uint32_t> most_passes_if_small_;
  std::optional<Batch> split_baskets_;  // once the keys have been checked
};

}  // namespace itemsets::passes
