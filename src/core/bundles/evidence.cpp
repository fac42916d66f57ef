#include "core/bundles/evidence.hpp"

#include "core/runtime/error.hpp"

namespace itemsets {
namespace {

// The level is shared out among the pairs that could be tested. Counts are whole and the test is cautious,
// so far fewer than this many pass by chance.
constexpr double chance_pairs_allowed = 10;
// Where there are few items, sharing out would leave no test at all.
constexpr double highest_level = 0.01;

// About 8 MB for each thread. Forgetting them costs only time.
constexpr size_t most_entries = 1 << 16;

double level_for(size_t item_count) {
  const auto items = static_cast<double>(item_count);
  return std::min(chance_pairs_allowed / std::max(items * (items - 1) / 2, 1.0), highest_level);
}

}  // namespace

void check_split_size(size_t size) {
  if (size > max_split_size)
    throw Error(ErrorKind::too_deep,
                "a bundle of more than " + std::to_string(max_split_size) + " items cannot be tested",
                "Give a max_size of at most " + std::to_string(max_split_size) + ".");
}

SplitTest::SplitTest(uint64_t min_support, size_t item_count)
    : min_support_(min_support), significance_(level_for(item_count)) {}

Evidence::Subset Evidence::start_on(std::span<const Rank> itemset) {
  check_split_size(itemset.size());
  if (entries_.empty() || entries_.size() > most_entries) {
    extensions_.clear();
    entries_.assign(1, {});
  }
  itemset_ = itemset;
  subset_entries_.assign(size_t{1} << itemset.size(), 0);
  return subset_entries_.size() - 1;
}

uint32_t Evidence::entry_of(Subset subset) {
  if (subset == 0 || subset_entries_[subset] != 0) return subset_entries_[subset];
  const uint64_t shorter = entry_of(subset ^ std::bit_floor(subset));
  const auto [found, is_new] =
      extensions_.try_emplace(shorter << 32 | itemset_[std::bit_width(subset) - 1], entries_.size());
  if (is_new) entries_.push_back({});
  return subset_entries_[subset] = found->second;
}

uint32_t Evidence::counted_entry_of(Subset subset) {
  const uint32_t entry = entry_of(subset);
  if (std::exchange(entries_[entry].is_counted, true)) return entry;
  const size_t class_count = baskets_.class_sizes().size();
  class_supports_.resize(entries_.size() * class_count);
  const std::span<Count> supports(&class_supports_[entry * class_count], class_count);
  std::array<Rank, max_split_size> ranks{};
  size_t size = 0;
  for (; subset != 0; subset &= subset - 1) ranks[size++] = itemset_[std::countr_zero(subset)];
  if (size == 1) {
    std::ranges::copy(baskets_.class_supports_of(ranks[0]), supports.begin());
  } else {
    baskets_.count_supports(std::span(ranks).first(size), supports);
  }
  entries_[entry].support = std::reduce(supports.begin(), supports.end());
  return entry;
}

template <class Visit>
bool Evidence::all_splits(Subset subset, const Visit& visit) {
  const size_t class_count = baskets_.class_sizes().size();
  // The part that lacks the last item names each split once.
  const Subset rest = subset ^ std::bit_floor(subset);
  for (Subset part = rest; part != 0; part = (part - 1) & rest) {
    checkpoint();
    const uint32_t one = counted_entry_of(part);
    const uint32_t other = counted_entry_of(subset ^ part);
    if (!visit(overlap_of({&class_supports_[one * class_count], class_count},
                          {&class_supports_[other * class_count], class_count}, baskets_.class_sizes())))
      return false;
  }
  return true;
}

bool Evidence::is_real(Subset subset) {
  const uint32_t entry = entry_of(subset);
  if (entries_[entry].verdict != Verdict::open) return entries_[entry].verdict == Verdict::real;
  entries_[entry].verdict = Verdict::chance;
  if (std::popcount(subset) > 3)
    for (Subset rest = subset; rest != 0; rest &= rest - 1)
      if (!is_real(subset ^ Subset{1} << std::countr_zero(rest))) return false;
  counted_entry_of(subset);
  const bool passes = all_splits(subset, [&](Overlap overlap) {
    entries_[entry].expected_support = std::max(entries_[entry].expected_support, overlap.expected);
    return test_.passes(entries_[entry].support, overlap);
  });
  if (passes) entries_[entry].verdict = Verdict::real;
  return passes;
}

std::optional<double> Evidence::expected_support(std::span<const Rank> itemset) {
  const Subset all = start_on(itemset);
  if (!is_real(all)) return std::nullopt;
  return entries_[entry_of(all)].expected_support;
}

double Evidence::p_value(std::span<const Rank> itemset) {
  const Subset all = start_on(itemset);
  const uint32_t entry = counted_entry_of(all);
  double greatest = 0;
  all_splits(all, [&](Overlap overlap) {
    greatest = std::max(greatest, p_value_of(entries_[entry].support, overlap));
    return true;
  });
  return greatest;
}

}  // namespace itemsets
