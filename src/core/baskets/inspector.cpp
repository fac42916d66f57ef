#include "core/baskets/inspector.hpp"

#include <algorithm>
#include <bit>

#include "core/baskets/dictionary.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

constexpr ItemId unknown_item = UINT32_MAX;
constexpr Count block_size = 64;
// An item is common if one in this many baskets has it, so its blocks take at most 64 bytes for each sale.
constexpr size_t baskets_per_common_sale = 256;

struct Member {
  std::string text;
  std::optional<ItemId> item;
};

// What cannot be a name of the batch's kind comes last, as it was written.
std::vector<Member> members_of(const Names& known, std::span<const std::string> written) {
  Names names(known.kind());
  Names others(NameKind::text);
  std::string storage;
  for (const std::string& text : written) {
    if (const auto item = known.find_written(text)) {
      names.push_back(known[*item]);
    } else if (const auto name = parse_name(known.kind(), text, storage)) {
      names.push_back(*name);
    } else {
      others.push_back(name_of(NameKind::text, text));
    }
  }
  names = rank_names(names).distinct;
  others = rank_names(others).distinct;
  std::vector<Member> members;
  members.reserve(names.size() + others.size());
  for (size_t index = 0; index < names.size(); ++index)
    members.push_back({names.text(index), known.find(names[index])});
  for (size_t index = 0; index < others.size(); ++index)
    members.push_back({others.text(index), std::nullopt});
  return members;
}

}  // namespace

Inspector::Inspector(Batch batch)
    : batch_(std::move(batch)), sales_(batch_.starts, batch_.items, batch_.item_names.size()) {}

std::span<const Sale> Inspector::sales_of(ItemId item) const {
  if (item == unknown_item) return {};
  return sales_[item];
}

size_t Inspector::rarest_of(std::span<const ItemId> itemset) const {
  return std::ranges::min_element(itemset, {}, [&](ItemId item) { return sales_of(item).size(); }) -
         itemset.begin();
}

Vector<Inspector::Probe> Inspector::probes_of(std::span<const ItemId> itemset) {
  Vector<Probe> probes;
  for (const ItemId item : itemset) {
    const std::span<const Sale> sales = sales_of(item);
    Probe& probe = probes.emplace_back(Probe{item, nullptr});
    if (itemset.size() == 1 || sales.size() * baskets_per_common_sale <= batch_.basket_count()) continue;
    Vector<Block>& blocks = blocks_[item];
    if (blocks.empty()) {
      blocks.assign(batch_.basket_count() / block_size + 1, {0, 0});
      for (const Sale& sale : sales) {
        Block& block = blocks[sale.basket / block_size];
        if (block.baskets == 0) block.first_sale = &sale - sales.data();
        block.baskets |= uint64_t{1} << sale.basket % block_size;
      }
      checkpoint();
    }
    probe.blocks = blocks.data();
  }
  return probes;
}

bool Inspector::has(Count basket, const Probe& probe) const {
  if (probe.blocks == nullptr) return std::ranges::binary_search(batch_.items_of(basket), probe.item);
  return (probe.blocks[basket / block_size].baskets >> basket % block_size & 1) != 0;
}

uint32_t Inspector::line_of(Count basket, const Probe& probe) const {
  if (probe.blocks == nullptr)
    return std::to_address(std::ranges::lower_bound(batch_.items_of(basket), probe.item)) -
           batch_.items.data();
  const Block& block = probe.blocks[basket / block_size];
  const uint64_t earlier = block.baskets & ((uint64_t{1} << basket % block_size) - 1);
  return sales_[probe.item][block.first_sale + std::popcount(earlier)].line;
}

template <class Visit>
void Inspector::for_each_near_holder(std::span<const Probe> itemset, size_t rarest,
                                     const Visit& visit) const {
  for (const Sale& sale : sales_of(itemset[rarest].item)) {
    checkpoint();
    size_t missing = itemset.size();
    size_t lacking = 0;
    for (size_t place = 0; place < itemset.size() && lacking < 2; ++place) {
      const bool lacks = place != rarest && !has(sale.basket, itemset[place]);
      lacking += lacks ? 1 : 0;
      missing = lacks ? place : missing;
    }
    if (lacking < 2) visit(sale, missing);
  }
}

Count Inspector::support_of(const std::vector<ItemId>& itemset) {
  if (itemset.size() < 2) return itemset.empty() ? batch_.basket_count() : sales_of(itemset[0]).size();
  if (const auto known = supports_.find(itemset); known != supports_.end()) return known->second;
  Count support = 0;
  for_each_near_holder(probes_of(itemset), rarest_of(itemset), [&](const Sale& /*sale*/, size_t missing) {
    support += missing == itemset.size() ? 1 : 0;
  });
  // The itemsets of one answer share their subsets; this many cover a long answer in little memory.
  constexpr size_t most_remembered = 4096;
  if (support > itemset.size() && supports_.size() < most_remembered) supports_[itemset] = support;
  return support;
}

Inspection Inspector::inspect(std::span<const std::string> items) {
  Inspection inspection;
  std::vector<ItemId> itemset;
  for (Member& member : members_of(batch_.item_names, items)) {
    inspection.items.push_back({std::move(member.text), 0, 0});
    itemset.push_back(member.item.value_or(unknown_item));
  }
  if (itemset.empty()) return inspection;
  const Vector<Probe> probes = probes_of(itemset);
  const size_t rarest = rarest_of(itemset);
  for_each_near_holder(probes, rarest, [&](const Sale& sale, size_t missing) {
    if (missing < itemset.size()) return void(++inspection.items[missing].support_of_rest);
    Utility utility = 0;
    for (size_t place = 0; place < itemset.size(); ++place) {
      const Utility own = batch_.utilities[place == rarest ? sale.line : line_of(sale.basket, probes[place])];
      inspection.items[place].utility += own;
      utility += own;
    }
    inspection.baskets.push_back({sale.basket, utility});
  });
  for (ItemShare& share : inspection.items) share.support_of_rest += inspection.baskets.size();
  itemset.erase(itemset.begin() + static_cast<ptrdiff_t>(rarest));
  inspection.items[rarest].support_of_rest = support_of(itemset);
  return inspection;
}

}  // namespace itemsets
