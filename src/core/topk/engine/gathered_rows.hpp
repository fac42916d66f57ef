#pragma once

#include "core/runtime/threads.hpp"
#include "core/topk/engine/screen.hpp"

namespace itemsets {

// The rows of a column's child: the baskets that have the column, each up to it. Only their columns are
// copied, since the screen will leave few lines whose utility matters.
class GatheredRows {
 public:
  // A row with fewer than `least` lines is left empty, and one with more than `most` is cut.
  void gather(std::span<const Run> runs, uint32_t least, uint32_t most = UINT32_MAX);

  FlatRows flat() const {
    return {{columns_.data(), starts_.back()}, row_of_.data(), starts_.data(), rows_.size()};
  }
  const Utility* reaches() const { return reaches_.data(); }

  std::span<const uint32_t> columns_of(uint32_t row) const {
    return {&columns_[starts_[row]], &columns_[starts_[row + 1]]};
  }
  // Where they lie in the store. That of the child's own column follows them.
  std::span<const Utility> utilities_of(uint32_t row) const {
    return {rows_[row].utilities, rows_[row].size};
  }

  // Unlike a span, it costs nothing to construct.
  struct Row {
    const Utility* utilities;
    size_t size;
  };

 private:
  Vector<uint32_t> columns_;
  Vector<uint32_t> row_of_;
  Vector<uint32_t> starts_;
  Vector<Row> rows_;
  Vector<Utility> reaches_;
};

// About as many short rows as are worked through while one comes from memory.
inline constexpr size_t rows_fetched_ahead = 16;

// Calls visit(store, occurrence). An item's baskets lie anywhere in the window, so fetch(store, occurrence)
// is called for each well before.
template <class Fetch, class Visit>
[[gnu::always_inline]] inline void for_each_occurrence(std::span<const Run> runs, const Fetch& fetch,
                                                       const Visit& visit) {
  const auto fetch_start = [&](const Run& run) {
    for (const Occurrence occurrence :
         run.occurrences.first(std::min(rows_fetched_ahead, run.occurrences.size())))
      fetch(*run.lines, occurrence);
  };
  if (!runs.empty()) fetch_start(runs[0]);
  for (size_t index = 0; index < runs.size(); ++index) {
    if (index + 1 < runs.size()) fetch_start(runs[index + 1]);
    const Run run = runs[index];
    const size_t count = run.occurrences.size();
    for (size_t at = 0; at < count; ++at) {
      checkpoint(at);
      fetch(*run.lines, run.occurrences[std::min(at + rows_fetched_ahead, count - 1)]);
      visit(*run.lines, run.occurrences[at]);
    }
  }
}

}  // namespace itemsets
