// Whether the items of a set sell together beyond chance.
#pragma once

#include "core/baskets/lists.hpp"
#include "core/bundles/classed_baskets.hpp"

namespace itemsets {

// Refuses an itemset that has too many splits.
void check_split_size(size_t size);

// What each split of a real itemset into two parts must pass.
class SplitTest {
 public:
  // `item_count` is that of the items with `min_support`.
  SplitTest(uint64_t min_support, size_t item_count);

  uint64_t min_support() const { return min_support_; }
  bool may_pass(Count support, double expected) const { return significance_.may_pass(support, expected); }
  bool passes(Count support, Overlap overlap) const {
    return support >= min_support_ && significance_.passes(support, overlap);
  }

 private:
  uint64_t min_support_;
  Significance significance_;
};

// An itemset is real if all its splits pass, and so do those of each subset. One thread's record of the
// itemsets that it has examined.
class Evidence {
 public:
  Evidence(const SupportSource& baskets, const SplitTest& test) : baskets_(baskets), test_(test) {}

  // Both take descending ranks, of which each two are a real pair.

  // The greatest that any split expects; nothing if the itemset is not real.
  std::optional<double> expected_support(std::span<const Rank> itemset);
  // The greatest of any split's.
  double p_value(std::span<const Rank> itemset);

 private:
  // Some of the items under examination, as bits.
  using Subset = uint32_t;

  enum class Verdict : uint8_t { open, real, chance };
  struct Entry {
    double expected_support = 0;
    Count support = 0;
    bool is_counted = false;
    Verdict verdict = Verdict::open;
  };

  Subset start_on(std::span<const Rank> itemset);
  uint32_t entry_of(Subset subset);
  // Counts the subset's baskets, unless that was done before.
  uint32_t counted_entry_of(Subset subset);
  // Calls visit(overlap) for each split, until it returns false.
  template <class Visit>
  bool all_splits(Subset subset, const Visit& visit);
  bool is_real(Subset subset);

  const SupportSource& baskets_;
  const SplitTest& test_;
  std::span<const Rank> itemset_;
  Vector<uint32_t> subset_entries_;  // 0 where not yet looked up
  // A trie: from an entry and a further rank to an entry. Entry 0 is the empty set.
  HashMap<uint64_t, uint32_t, WordHash> extensions_;
  Vector<Entry> entries_;
  Vector<Count> class_supports_;  // by entry, then by class
};

}  // namespace itemsets
