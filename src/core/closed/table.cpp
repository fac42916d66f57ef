#include "core/closed/table.hpp"

#include <numeric>

#include "core/runtime/threads.hpp"

namespace itemsets::closed {

Count Table::weight() const {
  Count sum = 0;
  for (const Row& row : rows) sum += row.weight;
  return sum;
}

void Table::index_candidates() {
  // Offset by one more than usual, so that filling moves each start into its place.
  occurrence_starts_.assign(candidate_count + 2, 0);
  for (uint32_t row = 0; row < rows.size(); ++row) {
    checkpoint(row);
    for (const uint32_t column : candidates_of(rows[row])) ++occurrence_starts_[column + 2];
  }
  std::partial_sum(occurrence_starts_.begin(), occurrence_starts_.end(), occurrence_starts_.begin());
  occurrences_.resize(occurrence_starts_.back());
  for (uint32_t row = 0; row < rows.size(); ++row) {
    checkpoint(row);
    for (const uint32_t column : candidates_of(rows[row]))
      occurrences_[occurrence_starts_[column + 1]++] = row;
  }
}

Table table_of(const Batch& batch) {
  Table table;
  table.candidate_count = batch.item_names.size();
  table.columns.resize(table.candidate_count);
  for (ItemId item = 0; item < table.candidate_count; ++item) table.columns[item] = {item, 0};
  table.rows.resize(batch.basket_count());
  for (Count basket = 0; basket < batch.basket_count(); ++basket)
    table.rows[basket] = {batch.starts[basket], batch.starts[basket + 1], batch.starts[basket + 1], 1};
  table.cells = batch.items;
  return table;
}

Table priced_table_of(const Batch& batch) {
  Table table = table_of(batch);
  table.priced = true;
  table.cell_utilities = batch.utilities;
  table.row_utilities.assign(batch.basket_count(), 0);
  return table;
}

}  // namespace itemsets::closed
