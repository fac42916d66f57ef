#include "core/baskets/collector.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/dictionary.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// A chunk is about as large as those before it together, so that a small group takes little memory and a
// large one few allocations.
constexpr size_t first_chunk_bytes = 256;
constexpr size_t largest_chunk_bytes = size_t{1} << 18;
constexpr size_t usual_line_bytes = 4;

// So few names are sorted sooner than a hash table is made.
constexpr size_t few_names = 64;

// A guess, which spares a dictionary most of its growing.
size_t likely_names(size_t lines) {
  constexpr size_t usual_lines_per_name = 8;
  constexpr size_t usual_catalogue = 16'384;
  return std::clamp(lines / usual_lines_per_name, few_names, usual_catalogue);
}

// Of a field in a chunk, which has room for a whole word after it.
uint64_t word_of(std::string_view field) {
  static constexpr std::array<uint64_t, 9> masks{
      0,         0xFF, 0xFFFF, 0xFF'FFFF, 0xFFFF'FFFF, 0xFF'FFFF'FFFF, 0xFFFF'FFFF'FFFF, 0xFF'FFFF'FFFF'FFFF,
      UINT64_MAX};
  return load_bytes<uint64_t>(field.data()) & masks[std::min(field.size(), sizeof(uint64_t))];
}

[[gnu::always_inline]] inline Name name_in(NameKind kind, std::string_view field) {
  if (kind == NameKind::integer) return {static_cast<int64_t>(word_of(field)), {}};
  return kind == NameKind::text ? Name{text_order(word_of(field)), field} : name_of(kind, field);
}

}  // namespace

void Collector::add_chunk(size_t key_bytes) {
  // Powers of two, which allocators round up to anyway.
  const size_t usual =
      std::bit_ceil(std::clamp(line_count_ * usual_line_bytes, first_chunk_bytes, largest_chunk_bytes));
  const size_t size = std::max(usual, key_bytes + usual / 2);
  check_line_count(line_count_ + size / sizeof(Head));
  auto* chunk = static_cast<Chunk*>(memory_->allocate(size, alignof(Chunk)));
  *chunk = {nullptr, size, 0, 0};
  (newest_ == nullptr ? oldest_ : newest_->newer) = chunk;
  newest_ = chunk;
  next_ = reinterpret_cast<char*>(chunk + 1);
  limit_ = reinterpret_cast<char*>(chunk) + size;
}

void Collector::drop_oldest() {
  --line_count_;
  ++dropped_;
  while (oldest_ != newest_ && dropped_ >= oldest_->line_count) {
    dropped_ -= oldest_->line_count;
    Chunk* spent = std::exchange(oldest_, oldest_->newer);
    memory_->deallocate(spent, spent->size, alignof(Chunk));
  }
}

template <class OnKey, class OnLine>
[[gnu::always_inline]] inline void Collector::replay(const OnKey& on_key, const OnLine& on_line) const {
  uint32_t first = dropped_;
  std::optional<std::string_view> open_key;  // a chunk repeats that of a run which goes on
  for (const Chunk* chunk = oldest_; chunk != nullptr; chunk = chunk->newer, first = 0) {
    const char* in = reinterpret_cast<const char*>(chunk + 1);
    std::string_view key;
    for (uint32_t line = 0, count = chunk->line_count; line < count; ++line) {
      checkpoint(line);
      const Head head{static_cast<uint8_t>(in[0]), static_cast<uint8_t>(in[1])};
      in += sizeof head;
      const bool has_key = (head.details & 1) != 0;
      if (has_key) {
        size_t size = static_cast<uint8_t>(*in++);
        if (size == long_key) size = load_bytes<uint32_t>(std::exchange(in, in + sizeof(uint32_t)));
        key = {in, size};
        in += size;
      }
      if (line >= first) {
        if (line == first ? key != open_key : has_key) on_key(key);
        const size_t utility_size = head.details >> 4;
        const std::string_view item(in, head.size - utility_size);
        on_line(item, Decimal{unfolded(word_of({in + item.size(), utility_size})), head.details >> 1 & 7});
      }
      in += head.size;
    }
    if (chunk->line_count > first) open_key = key;
  }
}

template <class OnKey, class NumberItem>
[[gnu::flatten]] void Collector::read_lines(Batch& draft, const OnKey& on_key,
                                            const NumberItem& number_item) const {
  ItemId* items = draft.items.data();
  Utility* utilities = draft.utilities.data();
  uint32_t* start = draft.starts.data();
  uint32_t line = 0;
  int decimals = 0;
  replay(
      [&](std::string_view key) {
        on_key(key);
        *start++ = line;
      },
      [&](std::string_view item, Decimal utility) {
        if (utility.decimals > decimals) [[unlikely]] {
          for (Utility& earlier : std::span(utilities, line))
            earlier = rescaled({earlier, decimals}, utility.decimals);
          decimals = utility.decimals;
        }
        items[line] = number_item(item);
        utilities[line++] = rescaled(utility, decimals);
      });
  *start++ = line;
  draft.starts.resize(start - draft.starts.data());
  draft.decimals = decimals;
}

template <class OnKey>
void Collector::read_items(Batch& draft, NameKind kind, const OnKey& on_key) const {
  if (kind == NameKind::integer && highest_item_ - lowest_item_ < line_count_) {
    // Serial numbers are their own places in a list of all those in their range.
    const uint64_t lowest = lowest_item_;
    Vector<int64_t> range(highest_item_ - lowest + 1);
    std::iota(range.begin(), range.end(), lowest);
    draft.item_names = Names(std::move(range));
    read_lines(draft, on_key, [lowest](std::string_view item) { return word_of(item) - lowest; });
  } else if (line_count_ <= few_names) {
    draft.item_names = Names(kind);
    draft.item_names.reserve(line_count_, line_count_ * max_item_bytes);
    read_lines(draft, on_key, [&](std::string_view item) {
      draft.item_names.push_back(name_in(kind, item));
      return draft.item_names.size() - 1;
    });
  } else {
    Dictionary items(kind);
    items.reserve(likely_names(line_count_));
    read_lines(draft, on_key, [&](std::string_view item) { return items.intern(name_in(kind, item)); });
    draft.item_names = std::move(items).names();
  }
}

Batch Collector::draft(NameKind key_kind, NameKind item_kind) const {
  size_t runs = 0;
  for (const Chunk* chunk = oldest_; chunk != nullptr; chunk = chunk->newer) runs += chunk->run_count;
  Batch draft;
  draft.starts.resize(runs + 1);
  draft.items.resize(line_count_);
  draft.utilities.resize(line_count_);

  // Short runs mean that the lines came shuffled, so that each key comes many times.
  const bool keys_repeat = runs > few_names && 2 * runs > line_count_;
  if (keys_repeat && key_kind != NameKind::integer) {
    Dictionary keys(key_kind);
    keys.reserve(likely_names(line_count_));
    Vector<uint32_t> key_of_run;
    key_of_run.reserve(runs);
    read_items(draft, item_kind,
               [&](std::string_view key) { key_of_run.push_back(keys.intern(name_in(key_kind, key))); });
    group_runs(draft, rank_names(keys.names(), std::move(key_of_run)));
    return draft;
  }
  Names keys(key_kind);
  keys.reserve(runs);
  read_items(draft, item_kind, [&](std::string_view key) { keys.push_back(name_in(key_kind, key)); });
  if (keys.is_ascending()) {
    draft.keys = std::move(keys);
  } else {
    group_runs(draft, rank_names(keys, keys_repeat));
  }
  return draft;
}

}  // namespace itemsets
