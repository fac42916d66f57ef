#include "core/topk/engine/head_start.hpp"

#include <array>
#include <bit>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

using Sums = std::array<Utility, signature_ranks>;

bool holds(const SparseRow& row, Signature itemset) { return (row.signature & itemset) == itemset; }

// The share of an itemset's items that its k-th largest subset has.
double share_in_kth_subset(uint32_t size, uint64_t k) {
  uint32_t dropped = 0;
  for (double ways = 1, subsets = 1; subsets < static_cast<double>(k) && dropped < size; subsets += ways) {
    ways = ways * (size - dropped) / (dropped + 1);
    ++dropped;
  }
  return static_cast<double>(size - dropped) / size;
}

// Adds the item that keeps the most utility within reach, again and again, and returns the itemset on that
// path whose subsets promise the highest threshold.
Signature guess_best_itemset(Vector<SparseRow> sample, Rank column_count, const Task& task) {
  Sums reach{};
  Sums utility{};
  const auto count = [&](const SparseRow& row, Utility sign) {
    for (uint32_t line = 0; line < row.size; ++line) {
      reach[row.columns[line]] += sign * row.prefix;
      utility[row.columns[line]] += sign * row.utilities[line];
    }
  };
  for (const SparseRow& row : sample) count(row, 1);
  Signature itemset = 0;
  Signature best = 0;
  double best_threshold = 0;
  for (uint32_t size = 1; size <= task.max_size; ++size) {
    Rank next = column_count;
    for (Rank rank = 0; rank < column_count; ++rank)
      if ((itemset >> rank & 1) == 0 && utility[rank] > 0 &&
          (next == column_count || reach[rank] > reach[next]))
        next = rank;
    if (next == column_count) break;
    itemset |= Signature{1} << next;
    std::erase_if(sample, [&](const SparseRow& row) {
      if (!holds(row, itemset)) count(row, -1);
      return !holds(row, itemset);
    });
    double threshold = 0;
    for (Rank rank = 0; rank < column_count; ++rank)
      threshold += static_cast<double>((itemset >> rank & 1) != 0 ? utility[rank] : 0);
    threshold *= share_in_kth_subset(size, task.goal.k);
    if (threshold > best_threshold) std::tie(best, best_threshold) = std::pair(itemset, threshold);
  }
  return best;
}

}  // namespace

// The subsets of one good itemset are many, and each earns at least what it does in that itemset's baskets,
// less all that its items lose anywhere.
void take_head_start(const Task& task, std::span<const SparseRow> baskets, Rank column_count) {
  constexpr size_t sample_size = 256;
  if (task.goal.closed || task.goal.k == no_count_limit) return;
  Vector<SparseRow> sample;
  for (size_t at = 0; at < baskets.size(); at += baskets.size() / sample_size + 1) {
    sample.push_back(baskets[at]);
    sample.back().size = std::popcount(baskets[at].signature);
    sample.back().prefix = reach_of(sample.back(), task.max_size);
  }
  const Signature itemset = guess_best_itemset(std::move(sample), column_count, task);
  if (itemset == 0) return;

  Sums utilities{};
  Family subsets{.base = {}, .options = {}, .min_options = task.min_size};
  const auto end = static_cast<Rank>(std::bit_width(itemset));
  for (size_t at = 0; at < baskets.size(); ++at) {
    checkpoint(at);
    const SparseRow row = baskets[at];
    if (!holds(row, itemset)) continue;
    ++subsets.support;
    for (uint32_t line = 0; line < row.size && row.columns[line] < end; ++line)
      utilities[row.columns[line]] += row.utilities[line];
  }
  if (subsets.support < task.goal.min_support) return;
  for (Rank rank = 0; rank < end; ++rank) {
    const Utility least = utilities[rank] - task.window.lists()[rank].sums.losses;
    if ((itemset >> rank & 1) != 0 && least > 0) subsets.options.push_back({rank, least});
  }
  subsets.max_options = subsets.options.size();
  if (subsets.max_options < subsets.min_options) return;
  Leaderboard board(task.window, {.k = task.goal.k});
  board.offer(std::move(subsets));
  task.board.raise_threshold(board.threshold());
}

}  // namespace itemsets
