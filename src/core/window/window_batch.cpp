#include "core/window/window_batch.hpp"

#include "core/baskets/sort_lines.hpp"
#include "core/window/reach.hpp"

namespace itemsets {
namespace {

// Both take the lines of one block.

// Returns the bits that any line's reach has.
template <int sign, class ReachOf>
Utility add_lines(const Rank* ranks, std::span<const Utility> utilities, const int8_t* continues,
                  ItemSums* __restrict sums, const ReachOf& reach_of) {
  Reach earlier;
  Utility staples = 0;
  Utility reach_bits = 0;
  for (size_t line = 0; line < utilities.size(); ++line) {
    const Utility utility = utilities[line];
    earlier.keep(continues[line]);
    staples &= continues[line];
    const Utility reach = std::max<Utility>(utility + reach_of(earlier), 0);
    ItemSums& own = sums[ranks[line]];
    own.utility += sign * utility;
    own.reach += sign * reach;
    own.staple_reach += sign * std::max<Utility>(utility + staples, 0);
    own.support += sign;
    reach_bits |= reach;
    earlier.add(utility);
    staples += std::max<Utility>(utility, 0) & -static_cast<Utility>(ranks[line] < staple_ranks);
  }
  return reach_bits;
}

void add_losses(int sign, const Rank* ranks, std::span<const Utility> utilities, const int8_t* continues,
                ItemSums* sums) {
  Utility signs = 0;
  for (const Utility utility : utilities) signs |= utility;
  if (signs >= 0) return;
  Utility losses = 0;
  for (size_t line = 0; line < utilities.size(); ++line) {
    losses = (losses & continues[line]) - std::min<Utility>(utilities[line], 0);
    sums[ranks[line]].losses += sign * losses;
  }
}

// Any line may come before any other, so each is bounded by its whole basket.
template <int sign>
void add_unsorted(const BatchPart& part, ItemSums* __restrict sums) {
  const Rank* ranks = part.batch->ranks.data();
  const Utility* utilities = part.batch->utilities.data();
  for (size_t basket = 0; basket + 1 < part.starts.size(); ++basket) {
    checkpoint(basket);
    const size_t first = part.starts[basket];
    const size_t end = part.starts[basket + 1];
    Utility total = 0;
    Utility signs = 0;
    for (size_t line = first; line < end; ++line) {
      total += utilities[line];
      signs |= utilities[line];
    }
    Utility losses = 0;
    for (size_t line = first; signs < 0 && line < end; ++line) {
      const Utility loss = -std::min<Utility>(utilities[line], 0);
      sums[ranks[line]].losses += sign * loss;
      losses += loss;
    }
#pragma GCC unroll 2
    for (size_t line = first; line < end; ++line) {
      ItemSums& own = sums[ranks[line]];
      own.utility += sign * utilities[line];
      own.reach += sign * (total + losses);
      own.support += sign;
    }
  }
}

using LeadingSums = std::array<Utility, signature_ranks>;

LeadingSums sign_part(const BatchPart& part) {
  LeadingSums twu{};
  const Rank* ranks = part.batch->ranks.data();
  const Utility* utilities = part.batch->utilities.data();
  Signature* signatures = part.batch->signatures.data() + part.first_basket();
  for (size_t basket = 0; basket + 1 < part.starts.size(); ++basket) {
    checkpoint(basket);
    const size_t first = part.starts[basket];
    if (!part.batch->is_sorted) {
      signatures[basket] = signature_of({ranks + first, ranks + part.starts[basket + 1]});
      continue;
    }
    size_t end = first;
    Signature signature = 0;
    Utility gains = 0;
    for (const size_t stop = part.starts[basket + 1]; end < stop && ranks[end] < signature_ranks; ++end) {
      signature |= Signature{1} << ranks[end];
      gains += std::max<Utility>(utilities[end], 0);
    }
    for (size_t line = first; line < end; ++line) twu[ranks[line]] += gains;
    signatures[basket] = signature;
  }
  return twu;
}

}  // namespace

WindowBatch::WindowBatch(Batch batch, int decimals, uint64_t source)
    : LineStore{std::move(batch.items), std::move(batch.utilities)},
      fingerprint(source),
      keys(std::move(batch.keys)),
      item_names(std::move(batch.item_names)),
      starts(std::move(batch.starts)) {
  ranks.reserve(line_count() + line_padding);
  ranks.resize(line_count() + line_padding, 0);
  if (batch.decimals != decimals)
    for (Utility& utility : utilities) utility = rescaled({utility, batch.decimals}, decimals);
}

uint32_t WindowBatch::end_of_basket(Occurrence occurrence) const {
  return *std::ranges::upper_bound(starts, occurrence.line);
}

void WindowBatch::release_lines() {
  static_cast<LineStore&>(*this) = LineStore();
  occurrences.clear();
}

size_t line_count_of(BatchSpan batches) {
  size_t lines = 0;
  for (const auto& batch : batches) lines += batch->line_count();
  return lines;
}

void BatchPart::rerank(std::span<const Rank> new_ranks) const {
  for_each_block(starts, [&](BasketStarts block) {
    Rank* __restrict ranks = batch->ranks.data();
#pragma GCC unroll 4
    for (size_t line = block.front(), end = block.back(); line < end; ++line)
      ranks[line] = new_ranks[ranks[line]];
    if (batch->is_sorted) sort_lines(block, batch->ranks.data(), batch->utilities.data());
  });
}

template <int sign>
Utility BatchPart::add_to(std::span<ItemSums> sums, uint32_t max_size) const {
  if (!batch->is_sorted) {
    add_unsorted<sign>(*this, sums.data());
    return 0;
  }
  Continuations continuations;
  Utility reach_bits = 0;
  for_each_block(starts, [&](BasketStarts block) {
    const Rank* ranks = batch->ranks.data() + block.front();
    const auto utilities = std::span(batch->utilities).subspan(block.front(), block.back() - block.front());
    const int8_t* continues = continuations.of(block);
    with_reach_of(max_size - 1, utilities.size(), [&](const auto& reach_of) {
      reach_bits |= add_lines<sign>(ranks, utilities, continues, sums.data(), reach_of);
    });
    add_losses(sign, ranks, utilities, continues, sums.data());
  });
  return reach_bits;
}

template Utility BatchPart::add_to<1>(std::span<ItemSums>, uint32_t) const;
template Utility BatchPart::add_to<-1>(std::span<ItemSums>, uint32_t) const;

Vector<BatchPart> parts_of(BatchSpan batches) {
  // A smaller part is done before another thread could take it.
  constexpr size_t least_lines = 20'000;
  // The buffers of such a part are small enough for the allocator to reuse.
  constexpr size_t most_lines = 1'000'000;
  const size_t wanted = free_workers() == 1 ? 1 : 2 * free_workers();
  const size_t share = std::clamp(line_count_of(batches) / wanted, least_lines, most_lines);
  Vector<BatchPart> parts;
  parts.reserve(batches.size() + wanted);
  for (const auto& batch : batches) {
    const size_t count = std::max<size_t>((batch->line_count() + share / 2) / share, 1);
    for (size_t part = 0; part < count; ++part) {
      const size_t first = batch->basket_count() * part / count;
      const size_t end = batch->basket_count() * (part + 1) / count;
      if (end > first)
        parts.push_back({batch.get(), std::span(batch->starts).subspan(first, end - first + 1)});
    }
  }
  return parts;
}

void sign(BatchSpan batches) {
  const auto first =
      std::ranges::find_if(batches, [](const auto& batch) { return batch->leading_twu.empty(); });
  const BatchSpan newest(first, batches.end());
  for (const auto& batch : newest) {
    batch->signatures.resize(batch->basket_count());
    batch->leading_twu.assign(signature_ranks, 0);
  }
  const Vector<BatchPart> parts = parts_of(newest);
  Vector<LeadingSums> twu(parts.size());
  parallel_for(
      parts.size(), [&](unsigned /*worker*/, size_t index) { twu[index] = sign_part(parts[index]); },
      line_count_of(newest));
  for (size_t index = 0; index < parts.size(); ++index)
    for (Rank rank = 0; rank < signature_ranks; ++rank)
      parts[index].batch->leading_twu[rank] += twu[index][rank];
}

}  // namespace itemsets
