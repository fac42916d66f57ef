#include "core/closed/projector.hpp"

#include <algorithm>

#include "core/runtime/error.hpp"
#include "core/runtime/hash.hpp"

namespace itemsets::closed {
namespace {

constexpr uint32_t nowhere = UINT32_MAX;
// Keeps the recursion far within any thread's stack.
constexpr size_t max_depth = 2000;
// Reading so many short rows takes about as long as fetching one from memory.
constexpr size_t rows_ahead = 8;
// Sorting and weighing a candidate takes as long as reading this many cells.
constexpr size_t work_per_candidate = 20;

template <class T>
void grow(Vector<T>& buffer, size_t size) {
  if (buffer.size() < size) buffer.resize(size, 0);
}

}  // namespace

void check_depth(size_t depth) {
  if (depth >= max_depth)
    throw Error(ErrorKind::too_deep, "the closed itemsets are nested too deeply to search",
                "Raise min_support, or leave out the largest baskets with itemsets.limit_basket_size().");
}

bool Projector::select_all(const Table& table, Count min_support, size_t min_size) {
  all_rows_.clear();
  all_rows_.reserve(table.rows.size());
  for (uint32_t row = 0; row < table.rows.size(); ++row)
    if (table.candidates_of(table.rows[row]).size() >= min_size) all_rows_.push_back(row);
  return select_rows(table, all_rows_, 0, min_support);
}

bool Projector::select(const Table& table, uint32_t candidate, Count min_support) {
  return table.columns[candidate].support >= min_support &&
         select_rows(table, table.rows_with(candidate), candidate, min_support);
}

bool Projector::select_rows(const Table& table, std::span<const uint32_t> rows, uint32_t first_candidate,
                            Count min_support) {
  for (size_t at = 0; at < touched_count_; ++at) sums_[touched_[at]] = 0;
  touched_count_ = 0;
  table_ = &table;
  rows_ = rows;
  first_candidate_ = first_candidate;
  min_support_ = min_support;
  grow(sums_, table.columns.size());
  for (Vector<uint32_t>* list : {&touched_, &candidates_, &excluded_}) grow(*list, table.columns.size() + 1);
  sum_columns();
  return support_ >= min_support && classify_columns();
}

void Projector::sum_columns() {
  const Table& table = *table_;
  const bool by_bit = has_few_rows();
  support_ = 0;
  cell_count_ = 0;
  weights_.clear();
  for (size_t at = 0; at < rows_.size(); ++at) {
    const Table::Row& row = table.rows[rows_[at]];
    support_ += row.weight;
    cell_count_ += row.end - row.begin;
    if (by_bit) weights_.set(at, row.weight);
  }
  work_ += cell_count_;

  // With more cells than columns, it is cheaper to look for the touched ones afterwards.
  const bool dense = cell_count_ > table.columns.size();
  uint64_t* sums = sums_.data();
  uint32_t* touched = touched_.data();
  size_t touched_count = 0;
  full_sum_ = 0;
  for (size_t at = 0; at < rows_.size(); ++at) {
    checkpoint();
    if (at + rows_ahead < rows_.size())
      __builtin_prefetch(table.cells.data() + table.rows[rows_[at + rows_ahead]].begin);
    const Table::Row& row = table.rows[rows_[at]];
    const uint64_t share = by_bit ? RowSet{1} << at : row.weight;
    full_sum_ += share;
    if (dense) {
#pragma GCC unroll 4
      for (const uint32_t column : table.cells_of(row)) sums[column] += share;
      continue;
    }
    for (const uint32_t column : table.cells_of(row)) {
      touched[touched_count] = column;
      touched_count += sums[column] == 0 ? 1 : 0;
      sums[column] += share;
    }
  }
  if (dense) {
    for (auto column = static_cast<uint32_t>(table.columns.size()); column-- > 0;) {
      touched[touched_count] = column;
      touched_count += sums[column] != 0 ? 1 : 0;
    }
  }
  touched_count_ = touched_count;
}

bool Projector::classify_columns() {
  const uint32_t first = first_candidate_;
  const uint32_t open_count = table_->candidate_count - first;
  // A RowSet is weighed later, where the processor's population count is at hand.
  const uint64_t least = has_few_rows() ? 1 : min_support_;
  size_t candidate_count = 0;
  size_t excluded_count = 0;
  added_items_.clear();
  for (const uint32_t column : std::span(touched_.data(), touched_count_)) {
    const bool is_candidate = column - first < open_count;
    if (sums_[column] == full_sum_) {
      if (!is_candidate) return false;
      added_items_.push_back(table_->columns[column].item);
      continue;
    }
    const bool frequent = sums_[column] >= least;
    candidates_[candidate_count] = column;
    excluded_[excluded_count] = column;
    candidate_count += static_cast<size_t>(frequent & is_candidate);
    excluded_count += static_cast<size_t>(frequent & !is_candidate);
  }
  candidate_count_ = candidate_count;
  excluded_count_ = excluded_count;
  return true;
}

Utility Projector::utility_in(uint32_t row) const {
  const Table& table = *table_;
  Utility utility = table.row_utilities[row];
  for (uint32_t cell = table.rows[row].begin; cell < table.rows[row].split; ++cell)
    utility += sums_[table.cells[cell]] == full_sum_ ? table.cell_utilities[cell] : 0;
  return utility;
}

Utility Projector::utility() const {
  Utility utility = 0;
  for (const uint32_t row : rows_) {
    checkpoint();
    utility += utility_in(row);
  }
  return utility;
}

Table& Projector::build(size_t depth) {
  check_depth(depth);
  if (depth >= tables_.size()) tables_.resize(depth + 1);
  Table& out = tables_[depth];
  if (has_few_rows()) {
    clear_needless_columns(
        {weights_, sums_, {excluded_.data(), excluded_count_}, {candidates_.data(), candidate_count_}},
        min_support_, covering_);
  } else if (min_support_ == 1) {
    drop_lone_columns();
  }
  place_columns(out);
  copy_rows(out);
  return out;
}

// In sparse baskets most columns have one basket, and can lead only to that whole basket. If it has an
// excluded item they lead nowhere, and one such item is enough to show it.
void Projector::drop_lone_columns() {
  const Table& table = *table_;
  uint64_t* sums = sums_.data();
  for (const uint32_t column : std::span(touched_.data(), touched_count_))
    sums[column] -= static_cast<uint64_t>(sums[column] == 1);
  const auto keep = [&](uint32_t column) { sums[column] = std::max<uint64_t>(sums[column], 1); };
  for (const uint32_t index : rows_) {
    checkpoint();
    const Table::Row& row = table.rows[index];
    const std::span<const uint32_t> candidates = table.candidates_of(row);
    if (row.split != row.end) {
      keep(table.cells[row.split]);
    } else if (const uint32_t earliest = std::ranges::min(candidates); earliest < first_candidate_) {
      keep(earliest);
    } else {
      std::ranges::for_each(candidates, keep);
    }
  }
}

void Projector::place_columns(Table& out) {
  grow(places_, table_->columns.size());
  for (const uint32_t column : std::span(touched_.data(), touched_count_)) places_[column] = nowhere;

  const auto still_needed = [&](Vector<uint32_t>& columns, size_t count) {
    size_t kept = 0;
    for (const uint32_t column : std::span(columns.data(), count)) {
      columns[kept] = column;
      kept += static_cast<size_t>(sums_[column] != 0);
    }
    return std::span(columns.data(), kept);
  };
  order_.clear();
  for (const uint32_t column : still_needed(candidates_, candidate_count_)) {
    const uint64_t support = has_few_rows() ? weights_.support(sums_[column]) : sums_[column];
    order_.push_back(support << 32 | column);
  }
  std::ranges::sort(order_, [](uint64_t left, uint64_t right) {
    checkpoint();
    return left < right;
  });

  out.columns.clear();
  const auto place = [&](uint32_t column, Count support) {
    places_[column] = static_cast<uint32_t>(out.columns.size());
    out.columns.push_back({table_->columns[column].item, support});
  };
  for (const uint64_t entry : order_) place(static_cast<uint32_t>(entry), static_cast<Count>(entry >> 32));
  out.candidate_count = static_cast<uint32_t>(order_.size());
  for (const uint32_t column : still_needed(excluded_, excluded_count_)) place(column, 0);
}

void Projector::copy_rows(Table& out) {
  const Table& table = *table_;
  const uint32_t candidate_count = out.candidate_count;
  const auto excluded_count = static_cast<uint32_t>(out.columns.size()) - candidate_count;
  out.rows.clear();
  out.priced = table.priced;
  if (candidate_count == 0) return;
  out.cells.resize(cell_count_ + 1);
  if (out.priced) {
    out.cell_utilities.resize(out.cells.size());
    out.row_utilities.clear();
  }
  slots_.assign(std::bit_ceil(2 * rows_.size()), nowhere);
  grow(marks_, table.columns.size() + 1);
  work_ += cell_count_ + work_per_candidate * candidate_count;

  const uint32_t* places = places_.data();
  uint32_t* cells = out.cells.data();
  uint32_t begin = 0;
  for (const uint32_t index : rows_) {
    checkpoint();
    const Table::Row& row = table.rows[index];
    uint32_t split = begin;
    for (const uint32_t column : table.candidates_of(row)) {
      const uint32_t place = places[column];
      cells[split] = place;
      split += place < candidate_count ? 1 : 0;
    }
    if (split == begin) continue;

    const uint32_t twin = find_twin(out, {cells + begin, cells + split});
    if (twin < out.rows.size()) {
      out.rows[twin].weight += row.weight;
      keep_shared_excluded(out, out.rows[twin], row);
    } else {
      uint32_t end = split;
      for (const uint32_t column : excluded_count > 0 ? table.cells_of(row) : std::span<const uint32_t>()) {
        const uint32_t place = places[column];
        cells[end] = place;
        end += place - candidate_count < excluded_count ? 1 : 0;
      }
      out.rows.push_back({begin, split, end, row.weight});
      begin = end;
    }
    if (out.priced) add_utilities(out, twin, index);
  }
}

// The row with these candidates, or else the place of the next row. Candidates keep the order that they have
// in their basket, so equal sets are equal sequences.
uint32_t Projector::find_twin(const Table& out, std::span<const uint32_t> candidates) {
  const size_t mask = slots_.size() - 1;
  for (size_t slot = XXH3_64bits(candidates.data(), candidates.size_bytes());; ++slot) {
    uint32_t& row = slots_[slot & mask];
    if (row == nowhere) return row = static_cast<uint32_t>(out.rows.size());
    if (std::ranges::equal(out.candidates_of(out.rows[row]), candidates)) return row;
  }
}

void Projector::keep_shared_excluded(Table& out, Table::Row& twin, const Table::Row& row) {
  if (twin.split == twin.end) return;
  const auto spare = static_cast<uint32_t>(out.columns.size());
  uint8_t* marks = marks_.data();
  const uint32_t* places = places_.data();
  for (const uint32_t column : out.excluded_of(twin)) marks[column] = 0;
  for (const uint32_t column : table_->cells_of(row)) marks[std::min(places[column], spare)] = 1;
  uint32_t end = twin.split;
  for (const uint32_t column : out.excluded_of(twin)) {
    out.cells[end] = column;
    end += marks[column];
  }
  twin.end = end;
}

void Projector::add_utilities(Table& out, uint32_t place, uint32_t row) const {
  const Table& table = *table_;
  Utility* utilities = out.cell_utilities.data() + out.rows[place].begin;
  if (place == out.row_utilities.size()) {
    out.row_utilities.push_back(0);
    std::fill_n(utilities, out.rows[place].split - out.rows[place].begin, 0);
  }
  out.row_utilities[place] += utility_in(row);
  for (uint32_t cell = table.rows[row].begin; cell < table.rows[row].split; ++cell)
    if (places_[table.cells[cell]] < out.candidate_count) *utilities++ += table.cell_utilities[cell];
}

}  // namespace itemsets::closed
