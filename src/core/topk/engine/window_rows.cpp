#include "core/topk/engine/window_rows.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

SparseRow row_of(const WindowBatch& batch, uint32_t first_line, uint32_t end, Utility prefix) {
  return {batch.ranks.data() + first_line, batch.utilities.data() + first_line, end - first_line, prefix, 0};
}

// An item's baskets lie anywhere in the window, so each is fetched well before it is visited.
template <class Fetch, class Visit>
void for_each_occurrence(std::span<const Run> runs, const Fetch& fetch, const Visit& visit) {
  constexpr size_t ahead = 16;
  for (size_t index = 0; index < runs.size(); ++index) {
    checkpoint();
    if (index + 4 < runs.size()) __builtin_prefetch(runs[index + 4].occurrences.data());
    if (index + 1 < runs.size()) {
      const Run& next = runs[index + 1];
      for (const Occurrence occurrence : next.occurrences.first(std::min(ahead, next.occurrences.size())))
        fetch(*next.batch, occurrence);
    }
    const Run run = runs[index];
    const size_t count = run.occurrences.size();
    for (size_t at = 0; at < count; ++at) {
      fetch(*run.batch, run.occurrences[std::min(at + ahead, count - 1)]);
      visit(*run.batch, run.occurrences[at]);
    }
  }
}

}  // namespace

void screen_rows(std::span<const Run> runs, uint32_t least_size, Screen& screen) {
  const auto fetch = [](const WindowBatch& batch, Occurrence occurrence) {
    __builtin_prefetch(batch.ranks.data() + occurrence.first_line);
    __builtin_prefetch(batch.ranks.data() + occurrence.first_line + line_padding - 1);
  };
  for_each_occurrence(runs, fetch, [&](const WindowBatch& batch, Occurrence occurrence) {
    const uint32_t size = occurrence.line - occurrence.first_line;
    screen.add(batch.ranks.data() + occurrence.first_line, size >= least_size ? size : 0,
               Utility{occurrence.reach} << batch.reach_shift);
  });
}

void list_rows(std::span<const Run> runs, uint32_t least_size, Vector<SparseRow>& rows) {
  size_t count = 0;
  for (const Run& run : runs) count += run.occurrences.size();
  rows.resize(count);
  SparseRow* next = rows.data();
  const auto fetch = [](const WindowBatch& batch, Occurrence occurrence) {
    __builtin_prefetch(batch.ranks.data() + occurrence.first_line);
    __builtin_prefetch(batch.utilities.data() + occurrence.first_line);
    __builtin_prefetch(batch.utilities.data() + occurrence.line);
  };
  for_each_occurrence(runs, fetch, [&](const WindowBatch& batch, Occurrence occurrence) {
    *next = row_of(batch, occurrence.first_line, occurrence.line, batch.utilities[occurrence.line]);
    next += occurrence.line - occurrence.first_line >= least_size ? 1 : 0;
  });
  rows.resize(next - rows.data());
}

void append_baskets(const WindowBatch& batch, Vector<SparseRow>& rows) {
  for (size_t basket = 0; basket < batch.keys.size(); ++basket) {
    checkpoint(basket);
    rows.push_back(row_of(batch, batch.starts[basket], batch.starts[basket + 1], 0));
  }
}

void append_baskets_with(const Window& window, std::span<const Rank> ascending, Vector<SparseRow>& rows) {
  for (const Run& run : window.lists()[ascending.back()].runs) {
    for (const Occurrence occurrence : run.occurrences) {
      checkpoint();
      const SparseRow row =
          row_of(*run.batch, occurrence.first_line, run.batch->end_of_basket(occurrence), 0);
      if (std::ranges::includes(std::span(row.columns, row.size), ascending)) rows.push_back(row);
    }
  }
}

void sign_rows(Vector<SparseRow>& rows) {
  for (SparseRow& row : rows) {
    checkpoint();
    row.signature = signature_of({row.columns, std::min(row.size, signature_ranks)});
  }
}

}  // namespace itemsets
