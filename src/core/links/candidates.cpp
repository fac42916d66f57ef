#include "core/links/candidates.hpp"

#include <array>

#include "core/baskets/edit.hpp"

namespace itemsets {
namespace {

// An itemset that recurs often enough to pay shows in a sample of this size.
constexpr size_t max_sampled_lines = size_t{1} << 20;
// Each ordering gives a basket other neighbours, and costs a sort.
constexpr uint64_t orderings = 3;

// Distinct itemsets, each with a guess at the lines that it would replace.
class Tally {
 public:
  void add(std::span<const ItemId> items, size_t baskets) {
    if (items.size() < 2) return;
    // Should two hashes ever collide, a candidate is lost and nothing else.
    const auto [place, is_new] =
        places_.try_emplace(hash_bytes(items.data(), items.size_bytes()), promise_.size());
    if (is_new) {
      itemsets_.push_back(items);
      promise_.emplace_back(0, place->second);
    }
    promise_[place->second].first += (items.size() - 1) * (baskets - 1);
  }

  Lists best_first() && {
    sort_with_checkpoints(promise_, std::greater());
    Lists sorted;
    sorted.members.reserve(itemsets_.members.size());
    for (const auto& [promise, place] : promise_) {
      checkpoint();
      sorted.push_back(itemsets_[place]);
    }
    return sorted;
  }

 private:
  Lists itemsets_;
  Vector<std::pair<uint64_t, uint32_t>> promise_;
  HashMap<uint64_t, uint32_t> places_;
};

Vector<Count> sample_baskets(const Batch& batch) {
  Vector<Count> sample;
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint(basket);
    if (batch.items_of(basket).size() >= 2 && is_sampled(batch, basket, max_sampled_lines))
      sample.push_back(basket);
  }
  return sample;
}

// Sorts by four min-hashes: the more two baskets overlap, the likelier they are to end up side by side.
Vector<Count> alike_together(const Batch& batch, uint64_t seed, Vector<Count> baskets) {
  using Hashes = std::array<int16_t, 4>;
  Vector<Hashes> hashes_of(batch.item_names.size());
  for_each_step(hashes_of.size(), [&](ItemId item) {
    hashes_of[item] = std::bit_cast<Hashes>(hash_bytes(&item, sizeof item, seed));
  });
  Vector<std::pair<uint64_t, Count>> signed_baskets;
  signed_baskets.reserve(baskets.size());
  for (const Count basket : baskets) {
    checkpoint();
    Hashes least{INT16_MAX, INT16_MAX, INT16_MAX, INT16_MAX};
    for (const ItemId item : batch.items_of(basket)) {
      const Hashes hashes = hashes_of[item];
      for (size_t lane = 0; lane < least.size(); ++lane) least[lane] = std::min(least[lane], hashes[lane]);
    }
    signed_baskets.emplace_back(std::bit_cast<uint64_t>(least), basket);
  }
  sort_with_checkpoints(signed_baskets);
  std::ranges::transform(signed_baskets, baskets.begin(), [](const auto& entry) { return entry.second; });
  return baskets;
}

void add_intersection(std::span<const ItemId> one, std::span<const ItemId> other, Lists& lists) {
  const size_t first = lists.members.size();
  lists.members.resize(first + std::min(one.size(), other.size()));
  lists.members.resize(first + intersect(one, other, lists.members.data() + first));
  lists.close();
}

// Intersects neighbours, then neighbouring intersections, and so on up.
void intersect_neighbours(const Batch& batch, const Vector<Count>& baskets, Tally& tally) {
  Lists level;
  level.starts.reserve(baskets.size() + 1);
  for (const Count basket : baskets) level.push_back(batch.items_of(basket));
  for (size_t baskets_each = 2; level.size() > 1; baskets_each *= 2) {
    Lists above;
    for (size_t left = 0; left < level.size(); left += 2) {
      checkpoint();
      // An odd one out meets the one before it.
      const size_t right = left + 1 < level.size() ? left + 1 : left - 1;
      add_intersection(level[left], level[right], above);
      tally.add(above[left / 2], baskets_each);
    }
    level = std::move(above);
  }
}

}  // namespace

Lists candidate_links(const Batch& batch) {
  const Vector<Count> baskets = sample_baskets(batch);
  Tally tally;
  for (uint64_t seed = 0; seed < orderings; ++seed)
    intersect_neighbours(batch, alike_together(batch, seed, baskets), tally);
  return std::move(tally).best_first();
}

}  // namespace itemsets
