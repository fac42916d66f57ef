#include "core/baskets/inspector.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/dictionary.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

constexpr ItemId unknown_item = UINT32_MAX;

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
    if (const auto name = parse_name(known.kind(), text, storage)) {
      names.push_back(*name);
    } else {
      others.push_back(name_of(NameKind::text, text));
    }
  }
  names = rank_names(names).distinct;
  others = rank_names(others).distinct;
  std::vector<Member> members;
  for (size_t index = 0; index < names.size(); ++index)
    members.push_back({names.text(index), known.find(names[index])});
  for (size_t index = 0; index < others.size(); ++index)
    members.push_back({others.text(index), std::nullopt});
  return members;
}

}  // namespace

Inspector::Inspector(Batch batch) : batch_(std::move(batch)), sales_(batch_.line_count()) {
  Vector<uint32_t> next = item_supports(batch_);
  next.push_back(0);
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  first_sale_ = next;
  for (Count basket = 0; basket < batch_.basket_count(); ++basket) {
    checkpoint(basket);
    for (uint32_t line = batch_.starts[basket]; line < batch_.starts[basket + 1]; ++line)
      sales_[next[batch_.items[line]]++] = {basket, line};
  }
}

std::span<const Inspector::Sale> Inspector::sales_of(ItemId item) const {
  if (item == unknown_item) return {};
  return {sales_.data() + first_sale_[item], sales_.data() + first_sale_[item + 1]};
}

size_t Inspector::rarest_of(std::span<const ItemId> itemset) const {
  return std::ranges::min_element(itemset, {}, [&](ItemId item) { return sales_of(item).size(); }) -
         itemset.begin();
}

template <class Visit>
void Inspector::for_each_near_holder(std::span<const ItemId> itemset, const Visit& visit) const {
  const size_t rarest = rarest_of(itemset);
  Vector<uint32_t> lines(itemset.size());
  for (const Sale& sale : sales_of(itemset[rarest])) {
    checkpoint();
    lines[rarest] = sale.line;
    size_t missing = itemset.size();
    size_t place = 0;
    for (; place < itemset.size(); ++place) {
      if (place == rarest) continue;
      const std::span<const ItemId> basket = batch_.items_of(sale.basket);
      const auto found = std::ranges::lower_bound(basket, itemset[place]);
      lines[place] = batch_.starts[sale.basket] + (found - basket.begin());
      if ((found == basket.end() || *found != itemset[place]) &&
          std::exchange(missing, place) != itemset.size())
        break;
    }
    if (place == itemset.size()) visit(sale.basket, lines, missing);
  }
}

Count Inspector::support_of(const std::vector<ItemId>& itemset) {
  if (itemset.size() < 2) return itemset.empty() ? batch_.basket_count() : sales_of(itemset[0]).size();
  if (const auto known = supports_.find(itemset); known != supports_.end()) return known->second;
  Count support = 0;
  for_each_near_holder(itemset, [&](Count /*basket*/, const auto& /*lines*/, size_t missing) {
    support += missing == itemset.size() ? 1 : 0;
  });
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
  for_each_near_holder(itemset, [&](Count basket, const Vector<uint32_t>& lines, size_t missing) {
    if (missing < itemset.size()) return void(++inspection.items[missing].support_of_rest);
    Utility utility = 0;
    for (size_t place = 0; place < itemset.size(); ++place) {
      inspection.items[place].utility += batch_.utilities[lines[place]];
      utility += batch_.utilities[lines[place]];
    }
    inspection.baskets.push_back({basket, utility});
  });
  for (ItemShare& share : inspection.items) share.support_of_rest += inspection.baskets.size();
  const size_t rarest = rarest_of(itemset);
  itemset.erase(itemset.begin() + static_cast<ptrdiff_t>(rarest));
  inspection.items[rarest].support_of_rest = support_of(itemset);
  return inspection;
}

}  // namespace itemsets
