#include "core/window/item_order.hpp"

#include "core/baskets/lists.hpp"

namespace itemsets {
namespace {

// Rises by 128 each time that the weight doubles.
uint32_t grade_of(Utility weight) { return std::bit_cast<uint32_t>(static_cast<float>(weight + 1)) >> 16; }

// What the first 8, 32, 128... ranks hold, as a share of what the best so many items do.
Vector<double> leading_shares(std::span<const Utility> supports, std::span<const uint32_t> best) {
  Vector<double> shares;
  Utility held = 0;
  Utility most = 0;
  for (size_t leading = staple_ranks, rank = 0; leading <= supports.size() / 4; leading *= 4) {
    for (; rank < leading; ++rank) {
      held += supports[rank];
      most += supports[best[rank]];
    }
    shares.push_back(static_cast<double>(held) / static_cast<double>(std::max<Utility>(most, 1)));
  }
  return shares;
}

}  // namespace

Vector<uint32_t> heaviest_first(std::span<const Utility> weights) {
  // From here on, grouping by grade is quicker than sorting.
  constexpr size_t long_list = 256;
  // No ordinary grade has so many items.
  constexpr size_t crowd = 2048;
  const auto is_heavier = [&](uint32_t left, uint32_t right) {
    checkpoint();
    return weights[left] != weights[right] ? weights[left] > weights[right] : left < right;
  };
  if (weights.size() < long_list) {
    Vector<uint32_t> places = ranks_below(weights.size());
    std::ranges::sort(places, is_heavier);
    return places;
  }
  const uint32_t top = grade_of(std::ranges::max(weights));
  const auto for_each_weight = [&](const auto& add) {
    for (uint32_t place = 0; place < weights.size(); ++place) add(top - grade_of(weights[place]), place);
  };
  Lists grades = grouped(top - grade_of(0) + 1, for_each_weight);
  // The items of a huge basket all weigh about the same, and the little by which they differ is what matters.
  for (size_t grade = 0; weights.size() >= crowd && grade < grades.size(); ++grade) {
    const auto own = std::span(grades.members).subspan(grades.starts[grade], grades[grade].size());
    if (own.size() >= crowd && !std::ranges::is_sorted(own, is_heavier)) std::ranges::sort(own, is_heavier);
  }
  return std::move(grades.members);
}

Vector<Utility> estimate_twu(BatchSpan batches, size_t item_count) {
  // Enough to place the leading items well, which are the ones whose order matters.
  constexpr size_t lines_per_item = 24;
  constexpr size_t least_lines = 24'000;
  const size_t enough_lines = std::max(lines_per_item * item_count, least_lines);
  const size_t stride = std::max<size_t>(line_count_of(batches) / enough_lines, 1);
  Vector<Utility> twu(item_count, 0);
  Continuations continuations;
  Vector<Utility> gains;
  size_t blocks = 0;
  for (const auto& batch : batches) {
    const Rank* new_ranks = batch->new_ranks.empty() ? nullptr : batch->new_ranks.data();
    for_each_block(batch->starts, [&](BasketStarts block) {
      if (blocks++ % stride != 0) return;
      const size_t count = block.back() - block.front();
      const Rank* ranks = batch->ranks.data() + block.front();
      const Utility* utilities = batch->utilities.data() + block.front();
      const int8_t* continues = continuations.of(block);
      gains.resize(count);
      Utility sum = 0;
      for (size_t line = 0; line < count; ++line)
        gains[line] = sum = (sum & continues[line]) + std::max<Utility>(utilities[line], 0);
      // Going back, the highest sum is the basket's total.
      for (size_t line = count; line-- > 0;) {
        sum = std::max(sum & continues[line + 1], gains[line]);
        twu[new_ranks != nullptr ? new_ranks[ranks[line]] : ranks[line]] += sum;
      }
    });
  }
  return twu;
}

bool is_dense(std::span<const Utility> twu, std::span<const uint32_t> order) {
  // With less, some item past the leading ones is likely to need a list.
  constexpr double least_share = 0.75;
  const auto sum_of = [&](std::span<const uint32_t> items) {
    return std::ranges::fold_left(
        items, 0.0, [&](double sum, uint32_t item) { return sum + static_cast<double>(twu[item]); });
  };
  return sum_of(order.first(std::min<size_t>(order.size(), signature_ranks))) >= least_share * sum_of(order);
}

void DriftWatch::reset(std::span<const Utility> supports) {
  first_shares_ = leading_shares(supports, heaviest_first(supports));
}

bool DriftWatch::has_drifted(std::span<const Utility> supports, Count basket_count) const {
  // Leading ranks that have lost more than a fifth slow the search by more than a reordering costs.
  constexpr double least_share = 0.8;
  const Vector<uint32_t> best = heaviest_first(supports);
  // Dense data is searched far faster while signatures cover its common items.
  constexpr size_t most_common_items = signature_ranks * 3 / 4;
  constexpr Utility baskets_per_common_sale = 3;
  for (const Rank rank : std::span(best).first(std::min(best.size(), most_common_items)))
    if (rank >= signature_ranks && supports[rank] * baskets_per_common_sale > basket_count) return true;
  const Vector<double> shares = leading_shares(supports, best);
  for (size_t at = 0; at < shares.size(); ++at)
    if (shares[at] < least_share * (at < first_shares_.size() ? first_shares_[at] : 1)) return true;
  return false;
}

}  // namespace itemsets
