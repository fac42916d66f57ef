// The fuzz target: reads any bytes as a baskets value, and uses whatever is accepted. It aborts on a fault.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "core/baskets/edit.hpp"
#include "core/closed/list.hpp"
#include "core/closed/tracker.hpp"
#include "core/codec_support.hpp"
#include "core/links/compress.hpp"
#include "core/topk/miner.hpp"
#include "fuzz/step_limit.hpp"

namespace itemsets::testing {

inline void insist(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "fuzz target: %s\n", what);
  std::abort();
}

// Mends each segment's length, checksum and turnover, which a mutation would hardly ever get past.
inline Bytes resealed(ByteSpan input) {
  constexpr size_t shortest_segment = 20;
  Reader in(input);
  Bytes value{in.byte()};
  while (!in.rest().empty()) {
    size_t size = in.varint();
    const ByteSpan checksum = in.bytes(sizeof(uint64_t));
    if (size > in.rest().size() || in.rest().size() - size < shortest_segment) size = in.rest().size();
    Bytes framed;
    Writer out(framed);
    out.varint(size);
    out.bytes(checksum.data(), checksum.size());
    out.bytes(in.bytes(size).data(), size);
    Reader frame(framed);
    const Segment segment = read_segment(frame);
    write_segment(read_payload(segment), segment.encoding, segment.payload, value);
  }
  return value;
}

// What the type's input functions do, within the memory that docs/limits.md promises.
inline std::optional<Bytes> accepted(ByteSpan input, bool reseal) {
  size_t held = 0;
  const MemoryLimit limit(4096 + 1000 * input.size(), held);
  std::optional<Bytes> bytes;
  const auto error = error_of([&] {
    Bytes candidate = reseal ? resealed(input) : Bytes(input.begin(), input.end());
    const Value value(candidate);
    for (const Segment& segment : value.segments()) {
      const Batch batch = decode(segment);
      insist(canonical(batch) == batch, "a segment was accepted that is not canonical");
      insist(decode_keys(segment) == batch.keys, "the keys alone differ");
    }
    if (!value.segments().empty()) bytes = std::move(candidate);
  });
  insist(error != ErrorKind::memory_limit, "a small value demands much memory");
  return bytes;
}

// The utility and the support of the first itemset, counted afresh.
inline void check_best(const Answer& answer, const Batch& batch) {
  if (answer.itemsets.empty()) return;
  const Itemset& best = answer.itemsets[0];
  Vector<ItemId> items;
  for (const ItemId item : best.items)
    items.push_back(batch.item_names.find(answer.item_names[item]).value_or(UINT32_MAX));
  Utility utility = 0;
  Count support = 0;
  for (size_t basket = 0; basket < batch.basket_count(); ++basket) {
    if (!std::ranges::includes(batch.items_of(basket), items)) continue;
    ++support;
    for (uint32_t line = batch.starts[basket]; line < batch.starts[basket + 1]; ++line)
      if (std::ranges::binary_search(items, batch.items[line])) utility += batch.utilities[line];
  }
  insist(support == best.support, "a support is wrong");
  insist(rescaled({utility, batch.decimals}, answer.decimals) == best.utility, "a utility is wrong");
}

// A search may be long or large on any value, so it has to stop when told.
template <class Search>
void search_within_limits(const Search& search) {
  size_t held = 0;
  const MemoryLimit memory(size_t{16} << 20, held);
  const StepLimit steps(5000);
  try {
    const auto error = error_of(search);
    insist(!error || error == ErrorKind::memory_limit || error == ErrorKind::too_deep, "a search failed");
  } catch (const OutOfSteps&) {  // NOLINT(bugprone-empty-catch)
  }
}

inline void use(ByteSpan bytes) {
  const Value value(bytes);
  const Batch batch = decode(value);
  insist(decode(Value(compress(value))) == batch, "compressing changed the lines");
  insist(without_baskets(value, value).size() == 1, "a basket was not removed");
  for (const LinkEntry& entry : item_list(value).entries) insist(entry.support > 0, "a link does not occur");
  search_within_limits([&] {
    Miner miner;
    miner.load(value, {});
    check_best(miner.search({.k = 5}), batch);
  });
  search_within_limits([&] {
    check_best(answer_of(batch, closed::list_closed(closed::priced_table_of(batch), {.k = 5})), batch);
  });
  search_within_limits([&] { closed::SupportTracker().statistics(bytes, {.exact_limit = 1000}); });
}

// Returns whether the bytes were accepted, as they are or resealed.
inline bool fuzz_value(ByteSpan input) {
  std::optional<Bytes> bytes = accepted(input, false);
  if (!bytes) bytes = accepted(input, true);
  if (bytes) use(*bytes);
  return bytes.has_value();
}

// A small sound value, of plain and linked segments.
inline Bytes seed_value(Random& random) {
  const NameKind key_kind = random_kind(random);
  const NameKind item_kind = random_kind(random);
  Bytes bytes{format_version};
  for (int segments = chance(random, 70) ? 1 : 3; segments > 0; --segments) {
    const Lines lines = bundled_lines(random, between(random, 1, 25));
    const Batch batch = with_kinds(batch_of(lines, between(random, 0, 2)), key_kind, item_kind);
    if (chance(random, 30)) {
      write_plain_segment(batch, bytes);
    } else {
      LinkedWriter(batch).write_segment(own_links(batch), bytes);
    }
  }
  return bytes;
}

}  // namespace itemsets::testing
