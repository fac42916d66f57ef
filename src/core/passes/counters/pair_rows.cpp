#include "core/passes/counters/pair_rows.hpp"

#include "core/baskets/lists.hpp"

namespace itemsets::passes {

PairRowCounter::PairRowCounter(Order order)
    : order_(std::move(order)), dictionary_(order_.items.names.kind()), rows_(order_.basket_lines.size()) {
  const ItemList& items = order_.items;
  require_fitting(RankedLines(items).rank_count() == items.ranks.size() &&
                  order_.first_rank + rows_.size() <= items.ranks.size());
  dictionary_.intern_all(items.names);
}

// A row gets its memory when it is first needed: a shard may never have sold the item.
inline void PairRowCounter::add_entry(size_t row, const Entry& entry) {
  Row& entries = rows_[row];
  if (!is_by_rank(row)) {
    entries.reserve(order_.basket_lines[row]);
    return entries.push_back(entry);
  }
  if (entries.empty()) entries.resize(order_.items.ranks.size());
  Entry& sums = entries[entry.partner];
  sums = {sums.weight + entry.weight, sums.utility + entry.utility, sums.support + entry.support,
          entry.partner};
}

// The lines need no sorting here, which in a pass for a few rows would be most of the work.
void PairRowCounter::add(const Batch& batch) {
  const std::optional<Vector<Rank>> rank_of = order_.items.ranks_in(batch, dictionary_);
  if (!rank_of || std::ranges::contains(*rank_of, no_rank)) return;
  const Utility unit = powers_of_ten[order_.items.decimals - batch.decimals];
  size_t basket = 0;
  for_each_step(batch.line_count(), [&](size_t own) {
    const size_t row = (*rank_of)[batch.items[own]] - order_.first_rank;
    if (row >= rows_.size()) return;
    checkpoint();
    while (batch.starts[basket + 1] <= own) ++basket;
    const uint64_t weight = PairScores::weight_of(batch.items_of(basket).size());
    for (size_t line = batch.starts[basket]; line < batch.starts[basket + 1]; ++line)
      if (line != own)
        add_entry(row, {weight, (batch.utilities[own] + batch.utilities[line]) * unit, 1,
                        (*rank_of)[batch.items[line]]});
  });
}

PairRowCounter::Row PairRowCounter::take_entries(size_t row) {
  Row entries = std::exchange(rows_[row], {});
  if (!is_by_rank(row))
    sort_with_checkpoints(entries,
                          [](const Entry& one, const Entry& other) { return one.partner < other.partner; });
  size_t count = 0;
  for_each_step(entries.size(), [&](size_t index) {
    const Entry entry = entries[index];
    if (entry.support == 0) return;
    if (count == 0 || entries[count - 1].partner != entry.partner) {
      entries[count++] = entry;
    } else {
      entries[count - 1].weight += entry.weight;
      entries[count - 1].utility += entry.utility;
      entries[count - 1].support += entry.support;
    }
  });
  entries.resize(count);
  return entries;
}

void PairRowCounter::save(Writer& out) {
  for (size_t row = 0; row < rows_.size(); ++row) put(out, take_entries(row));
}

void PairRowCounter::merge(Reader& saved) {
  for (size_t row = 0; row < rows_.size(); ++row) {
    for (const Entry& entry : taken<Row>(saved)) {
      require_fitting(entry.partner < order_.items.ranks.size());
      add_entry(row, entry);
    }
  }
}

}  // namespace itemsets::passes
