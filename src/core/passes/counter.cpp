#include "core/passes/counter.hpp"

#include "core/baskets/edit.hpp"

namespace itemsets::passes {

Batch Reading::with_split_keys(Batch stored, bool are_split) const {
  if (split_keys.empty() && !are_split) return stored;
  Names split(stored.keys.kind());
  for_each_step(stored.basket_count(), [&](size_t basket) {
    if (std::ranges::binary_search(split_keys, NameHash()(stored.keys[basket])))
      split.push_back(stored.keys[basket]);
  });
  if (split.size() == 0) return are_split ? Batch() : std::move(stored);
  return with_keys(std::move(stored), split, are_split);
}

Batch Reading::admitted(Batch batch) const {
  if (max_basket_size) batch = with_baskets_up_to(std::move(batch), *max_basket_size);
  return without_items(std::move(batch), excluding);
}

}  // namespace itemsets::passes
