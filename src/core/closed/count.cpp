#include "core/closed/count.hpp"

#include "core/closed/per_worker.hpp"

namespace itemsets::closed {
namespace {

// A first table of fewer cells is not split into branches for threads to share.
constexpr size_t cells_worth_sharing = 2000;

}  // namespace

void Counter::count_extensions(Table& table, size_t depth) {
  if (few_columns.load(table, min_support)) {
    closed::count_extensions(few_columns, min_support, tally);
    return;
  }
  table.index_candidates();
  // The commonest candidates have the shallowest branches, so a count that passes its limit does so before
  // it holds many tables.
  for (uint32_t candidate = table.candidate_count; candidate-- > 0;)
    count_branch(table, candidate, depth + 1);
}

void Counter::count_branch(const Table& table, uint32_t candidate, size_t depth) {
  tally.keep_within_limit();
  if (table.rows_with(candidate).size() <= word_bits) {
    closed::count_branch(few_rows, table, candidate, min_support, tally);
  } else if (projector.select(table, candidate, min_support)) {
    tally.add(projector.support());
    if (projector.has_candidates()) count_extensions(projector.build(depth), depth);
  }
}

std::optional<Histogram> count_closed(const Table& baskets, Count min_support, uint64_t limit) try {
  const Count basket_count = baskets.weight();
  Allowance allowance{limit};
  PerWorker<Counter> counters;
  Counter& first = counters.of(0, min_support, basket_count, allowance);
  if (!first.projector.select_all(baskets, min_support)) return Histogram();
  if (!first.projector.added_items().empty()) first.tally.add(basket_count);

  Table& root = first.projector.build(0);
  if (baskets.cells.size() < cells_worth_sharing) {
    first.count_extensions(root, 0);
  } else {
    root.index_candidates();
    parallel_for(root.candidate_count, [&](unsigned worker, size_t candidate) {
      counters.of(worker, min_support, basket_count, allowance)
          .count_branch(root, static_cast<uint32_t>(candidate), 1);
    });
  }

  Histogram& total = first.tally.histogram();
  counters.for_each([&](Counter& counter) {
    counter.tally.report();
    if (&counter == &first) return;
    for (size_t support = 0; support < total.size(); ++support)
      total[support] += counter.tally.histogram()[support];
  });
  return std::move(total);
} catch (const LimitPassed&) {
  return std::nullopt;
}

}  // namespace itemsets::closed
