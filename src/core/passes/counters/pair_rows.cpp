#include "core/passes/counters/pair_rows.hpp"

#include "core/baskets/lists.hpp"

namespace itemsets::passes {
namespace {

constexpr uint32_t no_row = UINT32_MAX;

void add_sums(PairRowCounter::Entry& sums, const PairRowCounter::Entry& added) {
  sums = {sums.weight + added.weight, sums.utility + added.utility, sums.support + added.support,
          added.partner};
}

}  // namespace

size_t PairRowCounter::width_of(const PairRow& row, size_t item_count) {
  if (row.bucket_count == 0) return item_count;
  return size_t{2} * row.bucket_count + row.opened.size() * (item_count / row.bucket_count);
}

size_t PairRowCounter::bytes_for(const PairRow& row, size_t item_count) {
  return sizeof(PairRow) + sizeof(Table) + (row.opened.empty() ? 0 : row.bucket_count * sizeof(uint32_t)) +
         std::min(row.basket_lines, width_of(row, item_count)) * sizeof(Entry);
}

PairRowCounter::PairRowCounter(Order order)
    : order_(std::move(order)),
      item_count_(RankedLines(order_.items).rank_count()),
      dictionary_(order_.items.names.kind()),
      row_of_(item_count_, no_row),
      places_(item_count_, 0) {
  require_fitting(item_count_ == order_.items.ranks.size());
  dictionary_.intern_all(order_.items.names);
  for (const PairRow& row : order_.rows) {
    checkpoint();
    require_fitting(row.item < item_count_ && row.bucket_count < item_count_ &&
                    std::popcount(row.bucket_count) <= 1 && row.opened.size() <= row.bucket_count);
    row_of_[row.item] = tables_.size();
    Table& table = tables_.emplace_back(Table{{}, {}, row.basket_lines < width_of(row, item_count_)});
    if (!row.opened.empty()) table.first_entries.assign(row.bucket_count, 0);
    for (const auto [place, bucket] : std::views::enumerate(row.opened)) {
      require_fitting(bucket < row.bucket_count);
      table.first_entries[bucket] = 2 * row.bucket_count + place * (item_count_ / row.bucket_count);
    }
  }
}

// A row gets its memory when it is first needed: a shard may never have sold the item.
inline void PairRowCounter::add_entry(size_t row, Entry entry) {
  Table& table = tables_[row];
  const uint32_t buckets = order_.rows[row].bucket_count;
  if (table.is_by_line) {
    table.entries.reserve(order_.rows[row].basket_lines);
    return table.entries.push_back(entry);
  }
  if (table.entries.empty()) table.entries.resize(width_of(order_.rows[row], item_count_));
  size_t place = entry.partner;
  if (buckets > 0 && entry.partner >= buckets) {
    const bool is_bucket = entry.partner >= item_count_;
    const uint32_t bucket = (entry.partner - (is_bucket ? item_count_ : 0)) & (buckets - 1);
    if (is_bucket || table.first_entries.empty() || table.first_entries[bucket] == 0) {
      place = buckets + bucket;
      entry.partner = item_count_ + bucket;
    } else {
      place = table.first_entries[bucket] + entry.partner / buckets - 1;
    }
  }
  add_sums(table.entries[place], entry);
}

void PairRowCounter::add_basket(size_t row, const Batch& batch, Count basket, std::span<const Rank> rank_of) {
  checkpoint();
  const std::span<const ItemId> items = batch.items_of(basket);
  const Utility* utilities = &batch.utilities[batch.starts[basket]];
  const size_t own =
      std::ranges::find(items, order_.rows[row].item, [&](ItemId item) { return rank_of[item]; }) -
      items.begin();
  const Utility unit = powers_of_ten[order_.items.decimals - batch.decimals];
  const uint64_t weight = PairScores::weight_of(items.size());
  for (size_t line = 0; line < items.size(); ++line)
    if (line != own)
      add_entry(row, {weight, (utilities[own] + utilities[line]) * unit, 1, rank_of[items[line]]});
}

// The lines need no sorting here, which in a pass for a few rows would be most of the work.
void PairRowCounter::add(const Batch& batch) {
  const std::optional<Vector<Rank>> rank_of = order_.items.ranks_in(batch, dictionary_);
  if (!rank_of || std::ranges::contains(*rank_of, no_rank)) return;
  // One row after another, so that its sums stay in the cache.
  const Lists baskets = grouped(tables_.size(), [&](const auto& add) {
    size_t basket = 0;
    for_each_step(batch.line_count(), [&](size_t line) {
      const uint32_t row = row_of_[(*rank_of)[batch.items[line]]];
      if (row == no_row) return;
      while (batch.starts[basket + 1] <= line) ++basket;
      add(row, basket);
    });
  });
  for (size_t row = 0; row < tables_.size(); ++row)
    for (const Count holder : baskets[row]) add_basket(row, batch, holder, *rank_of);
}

Vector<PairRowCounter::Entry> PairRowCounter::take_entries(size_t row) {
  checkpoint();
  Vector<Entry> entries = std::exchange(tables_[row].entries, {});
  std::erase_if(entries, [](const Entry& entry) { return entry.support == 0; });
  if (!tables_[row].is_by_line) return entries;
  uint32_t count = 0;
  for (const Entry entry : entries) {
    uint32_t& place = places_[entry.partner];
    if (place == 0) entries[(place = ++count) - 1] = {};
    add_sums(entries[place - 1], entry);
  }
  entries.resize(count);
  for (const Entry& entry : entries) places_[entry.partner] = 0;
  return entries;
}

void PairRowCounter::save(Writer& out) {
  for (size_t row = 0; row < tables_.size(); ++row) put(out, take_entries(row));
}

void PairRowCounter::merge(Reader& saved) {
  for (size_t row = 0; row < tables_.size(); ++row) {
    const uint32_t buckets = tables_[row].is_by_line ? 0 : order_.rows[row].bucket_count;
    for (const Entry& entry : taken<Vector<Entry>>(saved)) {
      require_fitting(entry.partner < item_count_ + buckets);
      add_entry(row, entry);
    }
  }
}

}  // namespace itemsets::passes
