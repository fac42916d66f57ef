#include "core/baskets/sort_names.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "core/baskets/lists.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

using Entries = std::span<SortedName>;

// Up to here, comparing every pair is quicker than the passes of a radix sort.
constexpr size_t few_entries = 56;

// An entry's place is the number of smaller words. Quadratic, but free of unpredictable branches.
void sort_few(Entries entries) {
  std::array<SortedName, few_entries> unsorted;
  std::array<uint8_t, few_entries> equals_placed{};
  const Entries all(unsorted.data(), std::ranges::copy(entries, unsorted.data()).out);
  for (const SortedName& entry : all) {
    size_t smaller = 0;
    for (const SortedName& other : all) smaller += other.word < entry.word ? 1 : 0;
    entries[smaller + equals_placed[smaller]++] = entry;
  }
}

// A radix sort on those bytes in which the words differ.
void sort_by_word(Entries entries, Vector<SortedName>& spare) {
  if (entries.size() <= few_entries) return sort_few(entries);
  uint64_t differing = 0;
  for (const SortedName& entry : entries) differing |= entry.word ^ entries[0].word;
  spare.resize(std::max(spare.size(), entries.size()));
  Entries from = entries;
  Entries to(spare.data(), entries.size());
  for (int shift = 0; shift < 64; shift += 8) {
    if ((differing >> shift & UINT8_MAX) == 0) continue;
    std::array<uint32_t, 256> starts{};
    for (const SortedName& entry : from) ++starts[entry.word >> shift & UINT8_MAX];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint32_t{0});
    for (size_t at = 0; at < from.size(); ++at) {
      checkpoint(at);
      to[starts[from[at].word >> shift & UINT8_MAX]++] = from[at];
    }
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::ranges::copy(from, entries.begin());
}

// Texts that agree in their first `depth` bytes.
struct Tie {
  Entries entries;
  size_t depth;
};

// Skips what all the texts share, as 'INV-2024-', since sorting by it would settle nothing.
size_t first_difference(const Names& names, const Tie& tie) {
  std::string_view shared = names[tie.entries[0].place].text.substr(tie.depth);
  for (size_t at = 1; at < tie.entries.size() && !shared.empty(); ++at) {
    checkpoint();
    const std::string_view text = names[tie.entries[at].place].text.substr(tie.depth);
    if (!text.starts_with(shared)) shared = {shared.begin(), std::ranges::mismatch(shared, text).in1};
  }
  return tie.depth + shared.size();
}

// Seven bytes at a time. The eighth of a word is how many are left, so that a text precedes its extensions.
void sort_texts(const Names& names, Entries all) {
  constexpr size_t goes_on = text_order_bytes + 1;
  Vector<SortedName> spare;
  Vector<Tie> ties;
  for (Tie tie{all, 0};; tie = ties.back(), ties.pop_back()) {
    const size_t depth = first_difference(names, tie);
    for (SortedName& entry : tie.entries) {
      checkpoint();
      const std::string_view rest = names[entry.place].text.substr(depth);
      entry.word =
          static_cast<uint64_t>(text_order(leading_word(rest))) << 8 | std::min(rest.size(), goes_on);
    }
    sort_by_word(tie.entries, spare);
    for (size_t first = 0, end = 1; first < tie.entries.size(); first = end++) {
      const uint64_t word = tie.entries[first].word;
      const bool is_settled = (word & UINT8_MAX) < goes_on;
      for (; end < tie.entries.size() && tie.entries[end].word == word; ++end)
        tie.entries[end].repeats = is_settled;
      if (!is_settled && end - first > 1)
        ties.push_back({tie.entries.subspan(first, end - first), depth + text_order_bytes});
    }
    if (ties.empty()) return;
  }
}

}  // namespace

Vector<SortedName> sort_names(const Names& names) {
  Vector<SortedName> entries(names.size());
  if (entries.empty()) return entries;
  const auto lowest = static_cast<uint64_t>(std::ranges::min(names.orders()));
  for (uint32_t place = 0; place < entries.size(); ++place)
    entries[place] = {static_cast<uint64_t>(names.orders()[place]) - lowest, place, false};
  if (names.kind() == NameKind::text) {
    sort_texts(names, entries);
    return entries;
  }
  if (names.kind() == NameKind::integer) {
    Vector<SortedName> spare;
    sort_by_word(entries, spare);
  } else {
    sort_with_checkpoints(entries, [&](const SortedName& left, const SortedName& right) {
      return left.word != right.word ? left.word < right.word : names[left.place] < names[right.place];
    });
  }
  for (size_t at = 1; at < entries.size(); ++at) {
    checkpoint(at);
    entries[at].repeats =
        entries[at].word == entries[at - 1].word && names[entries[at].place] == names[entries[at - 1].place];
  }
  return entries;
}

}  // namespace itemsets
