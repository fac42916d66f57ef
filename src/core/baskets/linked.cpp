#include "core/baskets/linked.hpp"

#include "core/baskets/packed.hpp"
#include "core/baskets/sort_lines.hpp"
#include "core/baskets/utility_codes.hpp"

namespace itemsets {
namespace {

// Each list ascends. Its first item is stored as it is, the others as the number of items skipped.
void pack_itemsets(Lists itemsets, Writer& out) {
  for (size_t list = 0; list < itemsets.size(); ++list) {
    checkpoint(list);
    ItemId next = 0;
    for (uint32_t at = itemsets.starts[list]; at < itemsets.starts[list + 1]; ++at)
      itemsets.members[at] -= std::exchange(next, itemsets.members[at] + 1);
  }
  pack_numbers(sizes_from_starts(itemsets.starts), out);
  pack_numbers(itemsets.members, out);
}

Lists unpack_lists(Reader& in, size_t count, uint32_t max_members) {
  Lists lists{starts_from_sizes(unpack_numbers<uint32_t>(in, count), max_members), {}};
  lists.members = unpack_numbers<uint32_t>(in, lists.starts.back());
  return lists;
}

Lists unpack_itemsets(Reader& in, size_t count, const Segment& segment) {
  Lists itemsets = unpack_lists(in, count, segment.line_count);
  ItemId* item = itemsets.members.data();
  for (size_t list = 0; list < count; ++list) {
    checkpoint(list);
    uint64_t next = 0;
    for (const ItemId* end = item + itemsets[list].size(); item < end; ++item, ++next) *item = next += *item;
    require_intact(next <= segment.item_count, "an item has no name");
  }
  return itemsets;
}

// For each basket, the items that none of its links has.
Lists loose_items(const Batch& batch, const Links& links) {
  Lists loose;
  loose.starts.reserve(batch.starts.size());
  loose.members.reserve(batch.line_count());
  Vector<Count> linked_in(batch.item_names.size(), batch.basket_count());
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint();
    for (const uint32_t link : links.uses[basket])
      for (const ItemId item : links.itemsets[link]) linked_in[item] = basket;
    for (const ItemId item : batch.items_of(basket))
      if (linked_in[item] != basket) loose.members.push_back(item);
    loose.close();
  }
  return loose;
}

Names read_names(Reader& in, NameKind kind, size_t count, const Segment& segment) {
  return unpack_names(in, kind, count, segment.payload.size() * max_text_per_byte);
}

// Leaves the names in `batch`.
Links read_up_to_links(Reader& in, const Segment& segment, Batch& batch) {
  batch.keys = read_names(in, segment.key_kind, segment.basket_count, segment);
  batch.item_names = read_names(in, segment.item_kind, segment.item_count, segment);
  Links links;
  const uint64_t count = in.varint_up_to(segment.line_count / 2);
  if (count == 0) return links;
  links.itemsets = unpack_itemsets(in, count, segment);
  links.uses = unpack_lists(in, segment.basket_count, segment.line_count / 2);
  Vector<uint8_t> used(count, 0);
  for (const uint32_t link : links.uses.members) {
    require_intact(link < count, "a link leads nowhere");
    used[link] = 1;
  }
  for (size_t link = 0; link < count; ++link)
    require_intact(used[link] != 0 && links.itemsets[link].size() >= 2, "a link is unused or too short");
  return links;
}

// For each basket, the items of all its links, in order.
Lists linked_items(const Links& links, size_t expected_count) {
  size_t count = 0;
  for (const uint32_t link : links.uses.members) count += links.itemsets[link].size();
  require_intact(count == expected_count, "its links do not add up");
  Lists linked{Vector<uint32_t>(links.uses.starts.size(), 0), Vector<ItemId>(count)};
  ItemId* end = linked.members.data();
  for (size_t basket = 0; basket < linked.size(); ++basket) {
    checkpoint(basket);
    for (const uint32_t link : links.uses[basket]) end = std::ranges::copy(links.itemsets[link], end).out;
    linked.starts[basket + 1] = end - linked.members.data();
  }
  Vector<Utility> no_utilities(count, 0);
  sort_lines(linked.starts, linked.members.data(), no_utilities.data());
  return linked;
}

// An item that comes twice is left for decode() to find.
void merge_items(const Lists& linked, const Lists& loose, Batch& batch) {
  batch.starts.resize(loose.starts.size());
  batch.items.resize(linked.members.size() + loose.members.size());
  for (size_t basket = 0; basket < loose.size(); ++basket) {
    checkpoint(basket);
    std::ranges::merge(linked[basket], loose[basket], batch.items.data() + batch.starts[basket]);
    batch.starts[basket + 1] = linked.starts[basket + 1] + loose.starts[basket + 1];
  }
}

}  // namespace

LinkedWriter::LinkedWriter(const Batch& batch) : batch_(batch) {
  Writer names(names_);
  pack_names(batch.keys, names);
  pack_names(batch.item_names, names);
  Writer utilities(utilities_);
  pack_utilities(batch, utilities);
}

void LinkedWriter::write_segment(const Links& links, Bytes& out) const {
  Bytes payload = names_;
  Writer writer(payload);
  writer.varint(links.itemsets.size());
  if (links.itemsets.size() == 0) {
    pack_itemsets({batch_.starts, batch_.items}, writer);
  } else {
    pack_itemsets(links.itemsets, writer);
    pack_numbers(sizes_from_starts(links.uses.starts), writer);
    pack_numbers(links.uses.members, writer);
    pack_itemsets(loose_items(batch_, links), writer);
  }
  writer.bytes(utilities_.data(), utilities_.size());
  const size_t least_bytes =
      least_linked_bytes(batch_.line_count(), batch_.basket_count(), batch_.item_names.size());
  const size_t text_bytes = std::max(batch_.keys.text_bytes(), batch_.item_names.text_bytes());
  payload.resize(
      std::max({payload.size(), least_bytes, (text_bytes + max_text_per_byte - 1) / max_text_per_byte}), 0);
  itemsets::write_segment(batch_, Encoding::linked, payload, out);
}

Batch decode_linked(const Segment& segment) {
  Reader in(segment.payload);
  Batch batch;
  const Links links = read_up_to_links(in, segment, batch);
  if (Lists loose = unpack_itemsets(in, segment.basket_count, segment); links.itemsets.size() > 0) {
    merge_items(linked_items(links, segment.line_count - loose.members.size()), loose, batch);
  } else {
    require_intact(loose.members.size() == segment.line_count, "its sizes do not add up");
    batch.starts = std::move(loose.starts);
    batch.items = std::move(loose.members);
  }
  unpack_utilities(in, batch);
  require_intact(as_text(in.rest()).find_first_not_of('\0') == std::string_view::npos,
                 "a segment has bytes to spare");
  return batch;
}

Names decode_linked_keys(const Segment& segment) {
  Reader in(segment.payload);
  return read_names(in, segment.key_kind, segment.basket_count, segment);
}

std::pair<Links, Names> decode_links(const Segment& segment) {
  if (segment.encoding != Encoding::linked) return {};
  Reader in(segment.payload);
  Batch batch;
  Links links = read_up_to_links(in, segment, batch);
  return {std::move(links), std::move(batch.item_names)};
}

}  // namespace itemsets
