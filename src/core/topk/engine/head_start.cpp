#include "core/topk/engine/head_start.hpp"

#include <array>
#include <bit>

#include "core/window/reach.hpp"

namespace itemsets {
namespace {

// The last is for all later ranks.
using Sums = std::array<Utility, signature_ranks + 1>;

// A basket's lines of the first ranks, which `mask` has, and maybe others.
struct Row {
  std::span<const Rank> ranks;
  const Utility* utilities;
  Signature signature;
  Utility reach = 0;

  Row(const WindowBatch& batch, size_t basket, Signature mask)
      : ranks(&batch.ranks[batch.starts[basket]], batch.lines_up_to(basket, mask)),
        utilities(&batch.utilities[batch.starts[basket]]),
        signature(batch.signatures[basket]) {}

  // Calls visit(place among the sums, utility).
  template <class Visit>
  void for_each_line(const Visit& visit) const {
    for (size_t line = 0; line < ranks.size(); ++line)
      visit(std::min(ranks[line], signature_ranks), utilities[line]);
  }
};

bool holds(Signature signature, Signature itemset) { return (signature & itemset) == itemset; }

Vector<Row> sample_of(const Task& task) {
  // Enough to tell common items from the rest, and a small part of any window that is slow to search.
  constexpr size_t sample_size = 256;
  const size_t stride = task.window.basket_count() / sample_size + 1;
  Vector<Row> sample;
  size_t basket = 0;
  for (const auto& batch : task.window.batches()) {
    for (; basket < batch->basket_count(); basket += stride) {
      Row& row = sample.emplace_back(*batch, basket, ~Signature{0});
      Reach reach;
      row.for_each_line([&](Rank /*rank*/, Utility utility) { reach.add(utility); });
      row.reach = reach.of(task.max_size);
    }
    basket -= batch->basket_count();
  }
  return sample;
}

// What each rank up to the itemset's last earns in the baskets that hold the itemset.
struct Earnings {
  Sums utilities{};
  Count support = 0;
};

Earnings earnings_of(Signature itemset, const Window& window) {
  const Signature mask = ~Signature{0} >> std::countl_zero(itemset);
  const Vector<BatchPart> parts = parts_of(window.batches());
  Vector<Earnings> shares(parts.size());
  const auto add_part = [&](unsigned /*worker*/, size_t index) {
    const BatchPart& part = parts[index];
    Earnings own;
    for (size_t at = 0; at + 1 < part.starts.size(); ++at) {
      checkpoint(at);
      const size_t basket = part.first_basket() + at;
      if (!holds(part.batch->signatures[basket], itemset)) continue;
      ++own.support;
      Row(*part.batch, basket, mask).for_each_line([&](Rank rank, Utility utility) {
        own.utilities[rank] += utility;
      });
    }
    shares[index] = own;
  };
  // Most baskets are passed over by their signature.
  parallel_for(parts.size(), add_part, window.basket_count());
  Earnings all;
  for (const Earnings& share : shares) {
    all.support += share.support;
    std::ranges::transform(all.utilities, share.utilities, all.utilities.begin(), std::plus());
  }
  return all;
}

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
// path whose subsets promise the highest threshold, if that is above the board's.
Signature guess_best_itemset(Vector<Row> sample, Rank column_count, const Task& task) {
  Sums reach{};
  Sums utility{};
  const auto count = [&](const Row& row, Utility sign) {
    row.for_each_line([&](Rank rank, Utility own) {
      if (rank >= column_count) return;
      reach[rank] += sign * row.reach;
      utility[rank] += sign * own;
    });
  };
  for (const Row& row : sample) count(row, 1);
  Signature itemset = 0;
  Signature best = 0;
  double best_threshold = static_cast<double>(task.board.threshold()) * static_cast<double>(sample.size()) /
                          task.window.basket_count();
  for (uint32_t size = 1; size <= task.max_size; ++size) {
    Rank next = column_count;
    for (Rank rank = 0; rank < column_count; ++rank)
      if ((itemset >> rank & 1) == 0 && utility[rank] > 0 &&
          (next == column_count || reach[rank] > reach[next]))
        next = rank;
    if (next == column_count) break;
    itemset |= Signature{1} << next;
    std::erase_if(sample, [&](const Row& row) {
      if (!holds(row.signature, itemset)) count(row, -1);
      return !holds(row.signature, itemset);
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
void take_head_start(const Task& task, Rank column_count) {
  if (task.goal.closed || task.goal.k == no_count_limit) return;
  const Signature itemset = guess_best_itemset(sample_of(task), column_count, task);
  if (itemset == 0) return;
  const Earnings earnings = earnings_of(itemset, task.window);
  if (earnings.support < task.goal.min_support) return;
  Family subsets{.base = {}, .support = earnings.support, .options = {}, .min_options = task.min_size};
  for (Rank rank = 0; rank < column_count; ++rank) {
    const Utility least = earnings.utilities[rank] - task.window.sums()[rank].losses;
    if ((itemset >> rank & 1) != 0 && least > 0) subsets.options.push_back({rank, least});
  }
  subsets.max_options = subsets.options.size();
  if (subsets.max_options < subsets.min_options) return;
  Leaderboard board(task.window, {.k = task.goal.k});
  board.offer(std::move(subsets));
  task.board.raise_threshold(board.threshold());
}

}  // namespace itemsets
