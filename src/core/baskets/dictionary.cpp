#include "core/baskets/dictionary.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Integers that lie close together, as serial numbers do, need neither hashing nor comparing.
Ranking rank_by_table(const Vector<int64_t>& integers, int64_t lowest, size_t range) {
  Vector<uint32_t> table(range, 0);
  for (const int64_t integer : integers) table[integer - lowest] = 1;
  Ranking ranking{Names(), Vector<uint32_t>(integers.size())};
  ranking.distinct.reserve(std::min(range, integers.size()));
  for (size_t offset = 0; offset < range; ++offset) {
    checkpoint(offset);
    if (table[offset] == 0) continue;
    table[offset] = ranking.distinct.size();
    ranking.distinct.push_back({lowest + static_cast<int64_t>(offset), {}});
  }
  for (size_t index = 0; index < integers.size(); ++index) {
    checkpoint(index);
    ranking.rank_of[index] = table[integers[index] - lowest];
  }
  return ranking;
}

Ranking rank_by_sorting(const Names& names) {
  struct Entry {
    int64_t order;
    uint32_t index;
  };
  Vector<Entry> entries(names.size());
  for (uint32_t index = 0; index < names.size(); ++index) entries[index] = {names.orders()[index], index};
  std::ranges::sort(entries, [&](const Entry& left, const Entry& right) {
    checkpoint();
    return left.order != right.order ? left.order < right.order : names[left.index] < names[right.index];
  });
  Ranking ranking{Names(names.kind()), Vector<uint32_t>(names.size())};
  ranking.distinct.reserve(names.size());
  for (size_t at = 0; at < entries.size(); ++at) {
    checkpoint(at);
    const Name name = names[entries[at].index];
    if (at == 0 || name != names[entries[at - 1].index]) ranking.distinct.push_back(name);
    ranking.rank_of[entries[at].index] = ranking.distinct.size() - 1;
  }
  return ranking;
}

}  // namespace

Ranking rank_names(const Names& names, bool repeat_often) {
  if (names.kind() == NameKind::integer && names.size() > 0) {
    const auto [lowest, highest] = std::ranges::minmax(names.orders());
    const uint64_t span = static_cast<uint64_t>(highest) - static_cast<uint64_t>(lowest);
    if (span / 8 < names.size()) return rank_by_table(names.orders(), lowest, span + 1);
  }
  if (!repeat_often) return rank_by_sorting(names);
  Dictionary dictionary(names.kind());
  Vector<uint32_t> numbers(names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    checkpoint(index);
    numbers[index] = dictionary.intern(names[index]);
  }
  Ranking ranking = rank_by_sorting(dictionary.names());
  for (uint32_t& number : numbers) number = ranking.rank_of[number];
  ranking.rank_of = std::move(numbers);
  return ranking;
}

}  // namespace itemsets
