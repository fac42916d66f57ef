// Compressing a value with links to closed itemsets, and reporting what that saved.
#pragma once

#include "core/baskets/lists.hpp"
#include "core/baskets/value.hpp"

namespace itemsets {

// Itemsets apart from the batch that they were found in.
struct NamedItemsets {
  Names item_names;  // ascending
  Lists itemsets;    // of places in item_names
};

// The closed itemsets of a value that are worth a link there, the best first.
NamedItemsets links_for(const Value& value);

// The same lines in no more bytes than they take plain. The links are the value's own, or those of
// `offered` that save something here.
Bytes compress(const Value& value);
Bytes compress(const Value& value, const NamedItemsets& offered);

// A value of one segment. It is compressed without links, which is quick, unless it is too small to gain.
Bytes packed(const Batch& batch);

// How much larger the value would be if all its segments were plain.
int64_t saved_bytes(const Value& value);

struct LinkEntry {
  Vector<ItemId> items;  // places in ItemList::item_names, ascending
  Count support;
  int64_t saved_bytes;  // see link_saving()
};

// The links of all of a value's segments, each itemset once, by saving descending.
struct ItemList {
  Names item_names;
  Vector<LinkEntry> entries;
};

ItemList item_list(const Value& value);

}  // namespace itemsets
