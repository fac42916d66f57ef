#include "core/links/selection.hpp"

#include <queue>

#include "core/links/basket_index.hpp"

namespace itemsets {
namespace {

// Candidates are priced, the likeliest first, for about as long as encoding the lines takes.
constexpr size_t work_per_line = 4;
constexpr size_t least_work = 100'000;
// How often a candidate may go back into the queue, which bounds the work of choosing by that of pricing.
constexpr int max_postponements = 3;

// Prices are whole sixteenths of a bit, so that every machine chooses alike.
constexpr int64_t bit = 16;
// A packed number costs about this much beyond its information, and never less.
constexpr int64_t coding_overhead = 2 * bit;
// That of a link's size, in the list of links.
constexpr int64_t size_price = 8 * bit;

// log2(whole / part), a straight line between powers of two.
int64_t bits_to_pick(uint64_t part, uint64_t whole) {
  const auto logarithm = [](uint64_t number) {
    const int exponent = std::bit_width(number) - 1;
    return static_cast<int64_t>(exponent * bit + (number * bit >> exponent));
  };
  return logarithm(whole) - logarithm(part);
}

// As in a plain column.
int64_t bytes_for(size_t number) { return number <= UINT8_MAX ? 1 : number <= UINT16_MAX ? 2 : 4; }

// Estimates what a link saves once the columns are packed, where a line costs far less than its bytes.
class Pricing {
 public:
  explicit Pricing(const Batch& batch)
      : item_count_(batch.item_names.size()), line_prices_(batch.basket_count()) {
    for (size_t basket = 0; basket < line_prices_.size(); ++basket) {
      checkpoint(basket);
      line_prices_[basket] =
          std::max(coding_overhead, bits_to_pick(batch.items_of(basket).size(), item_count_));
    }
  }

  int64_t gain(size_t size, const Vector<Count>& baskets) const {
    if (baskets.size() < 2) return 0;
    int64_t one_item = 0;
    for (const Count basket : baskets) one_item += line_prices_[basket];
    const int64_t use = bits_to_pick(baskets.size(), line_prices_.size()) + coding_overhead;
    const int64_t entry_item = bits_to_pick(size, item_count_) + coding_overhead;
    return static_cast<int64_t>(size) * (one_item - entry_item) - std::ssize(baskets) * use - size_price;
  }

 private:
  size_t item_count_;
  Vector<uint16_t> line_prices_;  // by basket
};

struct Offer {
  int64_t gain;  // when last priced
  uint32_t candidate;
  int postponements;

  auto operator<=>(const Offer&) const = default;
};

}  // namespace

int64_t link_saving(size_t link, size_t size, size_t uses, size_t item_count) {
  const int64_t items = static_cast<int64_t>(size) * bytes_for(item_count - 1);
  return static_cast<int64_t>(uses) * (items - bytes_for(link)) - items - bytes_for(size);
}

Links choose_links(const Batch& batch, const Lists& candidates) {
  if (candidates.size() == 0) return {};
  BasketIndex unlinked(batch);
  const Pricing pricing(batch);
  std::priority_queue<Offer, Vector<Offer>> offers;
  const size_t max_work = least_work + work_per_line * batch.line_count();
  for (uint32_t candidate = 0; candidate < candidates.size() && unlinked.work() < max_work; ++candidate) {
    const int64_t gain = pricing.gain(candidates[candidate].size(), unlinked.find(candidates[candidate]));
    if (gain > 0) offers.push({gain, candidate, 0});
  }

  Links links;
  Lists users;
  while (!offers.empty()) {
    checkpoint();
    const Offer offer = offers.top();
    offers.pop();
    const std::span<const ItemId> items = candidates[offer.candidate];
    const Vector<Count>& baskets = unlinked.find(items);
    const int64_t gain = pricing.gain(items.size(), baskets);
    if (gain <= 0 || link_saving(users.size(), items.size(), baskets.size(), batch.item_names.size()) <= 0)
      continue;
    if (!offers.empty() && gain < offers.top().gain && offer.postponements < max_postponements) {
      offers.push({gain, offer.candidate, offer.postponements + 1});
      continue;
    }
    links.itemsets.push_back(items);
    users.push_back(baskets);
    unlinked.remove_found();
  }
  if (users.size() == 0) return {};
  links.uses = grouped(batch.basket_count(), [&](const auto& add) {
    for (uint32_t link = 0; link < users.size(); ++link)
      for (const Count basket : users[link]) add(basket, link);
  });
  return links;
}

}  // namespace itemsets
