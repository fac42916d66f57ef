// Random batches of every kind of name, with itemsets that recur.
#pragma once

#include "core/links/candidates.hpp"
#include "core/links/selection.hpp"
#include "core/support.hpp"

namespace itemsets::testing {

// Each basket takes some of a few bundles, and a few other items. An item has one price or many.
inline Lines bundled_lines(Random& random, int baskets, int first_basket = 0) {
  const int items = chance(random, 50) ? between(random, 2, 30) : between(random, 30, 700);
  std::vector<std::vector<int>> bundles(between(random, 1, 5));
  for (auto& bundle : bundles)
    for (int size = between(random, 2, 9); size > 0; --size) bundle.push_back(between(random, 1, items));
  const Shop shop = random_shop(random, 1);
  const int spread = chance(random, 70) ? 0 : between(random, 1, 32);
  Lines lines;
  const auto sell = [&](int basket, int item) {
    const Utility price = 1 + item % 7 + static_cast<Utility>(random() % (uint64_t{1} << spread));
    lines.push_back(
        {basket * int64_t{3}, item, price * between(random, shop.lowest_utility, shop.highest_utility)});
  };
  for (int basket = first_basket; basket < first_basket + baskets; ++basket) {
    for (const auto& bundle : bundles)
      if (chance(random, 45))
        for (const int item : bundle) sell(basket, item);
    for (int more = between(random, 1, 3); more > 0; --more) sell(basket, between(random, 1, items));
  }
  return lines;
}

inline Names renamed(const Names& integers, NameKind kind) {
  if (kind == NameKind::integer) return integers;
  Names names(kind);
  for (const int64_t integer : integers.orders()) {
    const std::string digits = std::to_string(integer - 3);
    const std::string text =
        integer == 3 && kind == NameKind::text ? "" : digits + (kind == NameKind::text ? " é" : ".5");
    names.push_back(name_of(kind, text));
  }
  return names;
}

inline NameKind random_kind(Random& random) { return static_cast<NameKind>(between(random, 0, 2)); }

inline Batch with_kinds(Batch batch, NameKind key_kind, NameKind item_kind) {
  batch.keys = renamed(batch.keys, key_kind);
  batch.item_names = renamed(batch.item_names, item_kind);
  return canonical(std::move(batch));
}

inline Batch bundled_batch(Random& random, int baskets) {
  const Lines lines = bundled_lines(random, baskets);
  Batch batch = batch_of(lines, between(random, 0, max_decimals));
  const NameKind key_kind = random_kind(random);
  return with_kinds(std::move(batch), key_kind, random_kind(random));
}

inline Links own_links(const Batch& batch) { return choose_links(batch, candidate_links(batch)); }

// Linked even where that is larger than plain.
inline Bytes linked_value(const Batch& batch, const Links& links) {
  Bytes bytes{format_version};
  LinkedWriter(batch).write_segment(links, bytes);
  return bytes;
}

}  // namespace itemsets::testing
