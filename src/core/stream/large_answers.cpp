// Statistics and events of a window that is too large for memory. They come from a sample of its baskets,
// whose closed itemsets are closed in the window too.
#include <cmath>

#include "core/stream/answers.hpp"

namespace itemsets::stream {
namespace {

// Counting closed itemsets takes several tables of the lines.
constexpr size_t memory_per_sampled_line = 1024;

uint64_t support_in(const Batch& sample, Count basket_count, uint64_t support) {
  return closed::least_support_at(static_cast<double>(support) * sample.basket_count() /
                                  std::max<Count>(basket_count, 1));
}

}  // namespace

const Batch& Answers::sample() {
  if (sample_) return *sample_;
  passes::Passes& passes = window_.passes();
  return sample_.emplace(passes
                             .take_census({.sample = {passes.memory() / memory_per_sampled_line}},
                                          passes::Passes::Unit::coarsest, {})
                             .sample);
}

closed::Statistics Answers::sampled_statistics(closed::StatisticsRequest request) {
  const Census& totals = census();
  request.min_support = support_in(sample(), totals.basket_count, request.min_support);
  closed::Statistics found = closed::SupportTracker().statistics(encode(sample()), request, &sample());
  const double scale = static_cast<double>(totals.basket_count) / std::max<Count>(sample().basket_count(), 1);
  for (double* figure : {&found.stddev, &found.low.support, &found.mean.support, &found.high.support})
    *figure *= scale;
  found.basket_count = totals.basket_count;
  found.max_support = std::ranges::fold_left(totals.supports, Count{0}, std::ranges::max);
  found.exact = false;
  found.mean_error = NAN;
  return found;
}

// Their figures are exact, but an itemset that the sample has missed is not among them.
Answer Answers::sampled_events(const closed::Listing& listing) {
  const Census& totals = census();
  Answer answer = closed::closed_answer(
      sample(), {reserve_size(listing.k), support_in(sample(), totals.basket_count, listing.min_support)});
  for (Itemset& itemset : answer.itemsets) itemset = {std::move(itemset.items)};
  std::ranges::fill(answer.item_supports, 0);
  answer.basket_count = answer.total_utility = 0;
  answer.decimals = window_.decimals();
  for_each_inspector([&](Inspector& baskets) { add_baskets(answer, baskets); });
  std::erase_if(answer.itemsets,
                [&](const Itemset& itemset) { return itemset.support < listing.min_support; });
  std::ranges::sort(answer.itemsets, closed::comes_before);
  answer.itemsets.resize(std::min<uint64_t>(answer.itemsets.size(), listing.k));
  return answer;
}

}  // namespace itemsets::stream
