#include "core/baskets/dictionary.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/sort_names.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// A table by integer may have this many slots for each name: clearing more costs what hashing would.
constexpr size_t slots_per_name = 8;

// Integers that lie close together, as serial numbers do, need neither hashing nor comparing.
Ranking rank_by_table(const Vector<int64_t>& integers, int64_t lowest, size_t range) {
  Vector<uint32_t> table(range, 0);
  for (const int64_t integer : integers) table[integer - lowest] = 1;
  const Vector<uint32_t> offsets = number_marked(table);
  Vector<int64_t> distinct(offsets.size());
  std::ranges::transform(offsets, distinct.begin(), [&](uint32_t offset) { return lowest + offset; });
  Ranking ranking{Names(std::move(distinct)), Vector<uint32_t>(integers.size())};
  for (size_t index = 0; index < integers.size(); ++index) {
    checkpoint(index);
    ranking.rank_of[index] = table[integers[index] - lowest];
  }
  return ranking;
}

Ranking rank_by_sorting(const Names& names) {
  const Vector<SortedName> sorted = sort_names(names);
  Ranking ranking{Names(names.kind()), Vector<uint32_t>(names.size())};
  ranking.distinct.reserve(names.size(), names.text_bytes());
  for (const SortedName& name : sorted) {
    checkpoint();
    if (!name.repeats) ranking.distinct.push_back(names[name.place]);
    ranking.rank_of[name.place] = ranking.distinct.size() - 1;
  }
  return ranking;
}

}  // namespace

Vector<uint32_t> number_marked(Vector<uint32_t>& marks) {
  // One to spare, so that the loop can write before it knows.
  Vector<uint32_t> places(std::accumulate(marks.begin(), marks.end(), uint32_t{1}));
  uint32_t count = 0;
  for (size_t place = 0; place < marks.size(); ++place) {
    checkpoint(place);
    places[count] = place;
    count += std::exchange(marks[place], count);
  }
  places.pop_back();
  return places;
}

Vector<uint32_t> Dictionary::intern_all(const Names& ascending) {
  const size_t small_limit =
      names_.kind() == NameKind::integer ? slots_per_name * (names_.size() + ascending.size()) : 0;
  if (ascending.size() > 0 && static_cast<uint64_t>(ascending.orders()[0]) < small_limit) {
    const size_t wanted = std::min<size_t>(ascending.orders().back() + uint64_t{1}, small_limit);
    small_numbers_.resize(std::max(small_numbers_.size(), wanted), 0);
  }
  Vector<uint32_t> numbers(ascending.size());
  for_each_step(numbers.size(), [&](size_t at) {
    const auto order = static_cast<uint64_t>(ascending.orders()[at]);
    if (order >= small_numbers_.size()) return void(numbers[at] = intern(ascending[at]));
    if (small_numbers_[order] == 0) small_numbers_[order] = intern(ascending[at]) + 1;
    numbers[at] = small_numbers_[order] - 1;
  });
  return numbers;
}

uint32_t Dictionary::add(int64_t order, std::string_view text, uint64_t word) {
  const uint32_t number = names_.size();
  names_.push_back({order, text});
  entries_.insert({word, number});
  return number;
}

Ranking rank_names(const Names& names, bool repeat_often) {
  if (names.kind() == NameKind::integer && names.size() > 0) {
    const auto [lowest, highest] = std::ranges::minmax(names.orders());
    const uint64_t span = static_cast<uint64_t>(highest) - static_cast<uint64_t>(lowest);
    if (span / slots_per_name < names.size() && span < UINT32_MAX)
      return rank_by_table(names.orders(), lowest, span + 1);
  }
  if (!repeat_often) return rank_by_sorting(names);
  Dictionary dictionary(names.kind());
  Vector<uint32_t> numbers(names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    checkpoint(index);
    numbers[index] = dictionary.intern(names[index]);
  }
  return rank_names(dictionary.names(), std::move(numbers));
}

Ranking rank_names(const Names& names, Vector<uint32_t> places) {
  Ranking ranking = rank_by_sorting(names);
  for (uint32_t& place : places) place = ranking.rank_of[place];
  ranking.rank_of = std::move(places);
  return ranking;
}

}  // namespace itemsets
