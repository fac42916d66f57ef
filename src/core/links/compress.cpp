#include "core/links/compress.hpp"

#include "core/baskets/edit.hpp"
#include "core/links/basket_index.hpp"
#include "core/links/candidates.hpp"
#include "core/links/selection.hpp"
#include "core/runtime/error.hpp"

namespace itemsets {
namespace {

// The itemsets in the numbering of other names, less those with an item that the names lack.
Lists renumbered(const Lists& itemsets, const Names& from, const Names& to) {
  Lists kept;
  for (size_t index = 0; index < itemsets.size(); ++index) {
    const bool complete = std::ranges::all_of(itemsets[index], [&](ItemId item) {
      checkpoint();
      const std::optional<ItemId> place = to.find(from[item]);
      if (place) kept.members.push_back(*place);
      return place.has_value();
    });
    if (complete) kept.close();
    kept.members.resize(kept.starts.back());
  }
  return kept;
}

bool is_plain(const Value& value) {
  return std::ranges::all_of(value.segments(),
                             [](const Segment& segment) { return segment.encoding == Encoding::plain; });
}

Bytes linked_value(const Batch& batch, const Links& links) {
  const LinkedWriter writer(batch);
  Bytes linked{format_version};
  writer.write_segment(links, linked);
  if (links.itemsets.size() == 0) return linked;
  // zstd finds repetition too, and links can hide it. They stay unless that costs more than a trifle.
  constexpr size_t trifling_bytes = 64;
  constexpr size_t lines_per_trifling_byte = 32;
  const size_t trifle = trifling_bytes + batch.line_count() / lines_per_trifling_byte;
  Bytes unlinked{format_version};
  writer.write_segment({}, unlinked);
  return linked.size() <= unlinked.size() + trifle ? std::move(linked) : std::move(unlinked);
}

Bytes smallest_form(const Value& value, const Batch& batch, const Lists& candidates) {
  Bytes best = encode(batch);
  if (batch.basket_count() == 0) return best;
  if (Bytes linked = linked_value(batch, choose_links(batch, candidates)); linked.size() < best.size())
    best = std::move(linked);
  // Segments apart can have narrower columns than when merged.
  if (is_plain(value) && value.byte_count() < best.size()) {
    best.resize(value.byte_count());
    value.write(best.data());
  }
  return best;
}

void add_entries(const Segment& segment, ItemList& list) {
  const auto [links, names] = decode_links(segment);
  Vector<Count> uses(links.itemsets.size(), 0);
  for (const uint32_t link : links.uses.members) ++uses[link];
  const Lists itemsets = renumbered(links.itemsets, names, list.item_names);
  for (size_t link = 0; link < itemsets.size(); ++link) {
    checkpoint();
    const std::span<const ItemId> items = itemsets[link];
    list.entries.push_back(
        {{items.begin(), items.end()}, 0, link_saving(link, items.size(), uses[link], names.size())});
  }
}

void merge_equal_entries(Vector<LinkEntry>& entries) {
  sort_with_checkpoints(
      entries, [](const LinkEntry& left, const LinkEntry& right) { return left.items < right.items; });
  Vector<LinkEntry> distinct;
  for (LinkEntry& entry : entries) {
    if (!distinct.empty() && distinct.back().items == entry.items) {
      distinct.back().saved_bytes += entry.saved_bytes;
    } else {
      distinct.push_back(std::move(entry));
    }
  }
  entries = std::move(distinct);
}

}  // namespace

NamedItemsets links_for(const Value& value) {
  // A stream asks at every slide, and what is too rare for a sample would not pay its entry in one batch.
  constexpr size_t sampled_lines = size_t{1} << 18;
  Batch batch = sampled(decode(value), sampled_lines);
  Links links = choose_links(batch, candidate_links(batch));
  return {std::move(batch.item_names), std::move(links.itemsets)};
}

Bytes compress(const Value& value) {
  const Batch batch = decode(value);
  return smallest_form(value, batch, candidate_links(batch));
}

Bytes compress(const Value& value, const NamedItemsets& offered) {
  const Batch batch = decode(value);
  if (offered.item_names.size() > 0 && offered.item_names.kind() != batch.item_names.kind())
    throw Error(ErrorKind::wrong_type, "links_from has items of another type than the baskets to compress",
                "Cast them to one type before collecting the lines.");
  return smallest_form(value, batch, renumbered(offered.itemsets, offered.item_names, batch.item_names));
}

Bytes packed(const Batch& batch) {
  // PostgreSQL keeps a smaller value in its row, where packing would save no read.
  constexpr size_t least_bytes = 2048;
  Bytes plain = encode(batch);
  if (plain.size() < least_bytes) return plain;
  Bytes bytes{format_version};
  LinkedWriter(batch).write_segment({}, bytes);
  return bytes.size() < plain.size() ? std::move(bytes) : std::move(plain);
}

int64_t saved_bytes(const Value& value) {
  int64_t saved = 0;
  for (const Segment& segment : value.segments()) {
    if (segment.encoding == Encoding::plain) continue;
    Bytes plain;
    write_plain_segment(decode(segment), plain);
    saved += std::ssize(plain) - std::ssize(segment.bytes);
  }
  return saved;
}

ItemList item_list(const Value& value) {
  if (is_plain(value)) return {};
  const Batch batch = decode(value);
  ItemList list{batch.item_names, {}};
  for (const Segment& segment : value.segments()) add_entries(segment, list);
  merge_equal_entries(list.entries);
  BasketIndex index(batch);
  for (LinkEntry& entry : list.entries) entry.support = index.find(entry.items).size();
  sort_with_checkpoints(list.entries, [](const LinkEntry& left, const LinkEntry& right) {
    return std::tie(right.saved_bytes, left.items) < std::tie(left.saved_bytes, right.items);
  });
  return list;
}

}  // namespace itemsets
